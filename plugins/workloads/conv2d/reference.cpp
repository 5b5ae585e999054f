#include "reference.hpp"

#include <algorithm>
#include <vector>

#include "checking/whole_products.hpp"

namespace assay::conv2d {
namespace {

/// What a pixel reads of x, with zeros for padding: for each group in turn, laid out as a filter.
void read_patch(const Evidence& evidence, const Geometry& shape, uint64_t pixel, double* patch) {
  const Axis& down = shape.down;
  const Axis& across = shape.across;
  const uint64_t image = pixel / across.outputs / down.outputs;
  const uint64_t width = shape.group_channels();
  const uint64_t depth = shape.depth();
  thread_local std::vector<double> channels;
  channels.resize(shape.c);
  for (uint64_t r = 0; r < down.taps; ++r) {
    const uint64_t row = down.input_at(pixel / across.outputs % down.outputs, r);
    for (uint64_t s = 0; s < across.taps; ++s) {
      const uint64_t column = across.input_at(pixel % across.outputs, s);
      if (row < down.inputs && column < across.inputs) {
        evidence.input(x_tensor, ((image * down.inputs + row) * across.inputs + column) * shape.c,
                       channels);
      } else {
        std::fill(channels.begin(), channels.end(), 0);
      }
      for (uint64_t group = 0; group < shape.groups; ++group) {
        std::copy_n(&channels[group * width], width,
                    patch + group * depth + (r * across.taps + s) * width);
      }
    }
  }
}

}  // namespace

void compare_pixels(const Evidence& evidence, const Geometry& shape, const Bound& bound,
                    std::span<const uint64_t> pixels, const AxisSample& filters, Tally& tally) {
  const uint64_t depth = shape.depth();
  const uint64_t patch = depth * shape.groups;
  std::vector<double> patches(pixels.size() * patch);
  std::vector<uint64_t> indices;
  for (size_t i = 0; i < pixels.size(); ++i) {
    read_patch(evidence, shape, pixels[i], &patches[i * patch]);
    for (uint64_t j = 0; j < filters.size(); ++j)
      indices.push_back(pixels[i] * shape.k + filters[j]);
  }
  std::vector<double> found(indices.size());
  gather(evidence, y_tensor, 0, indices, found.data());

  std::vector<double> filter(depth);
  std::vector<std::vector<double>> patch_squares(pixels.size());
  for (uint64_t j = 0; j < filters.size(); ++j) {
    evidence.input(f_tensor, filters[j] * depth, filter);
    const std::vector<double> filter_squares = bound.channel_squares(filter.data());
    const uint64_t group = shape.group_of(filters[j]);
    const bool is_new_group = j == 0 || group != shape.group_of(filters[j - 1]);
    for (size_t i = 0; i < pixels.size(); ++i) {
      const double* inputs = &patches[i * patch + group * depth];
      if (is_new_group) patch_squares[i] = bound.channel_squares(inputs);
      const size_t at = i * filters.size() + j;
      tally.compare(
          indices[at], found[at],
          {dot(inputs, filter.data(), depth),
           bound.of(absolute_dot(inputs, filter.data(), depth), patch_squares[i], filter_squares)});
    }
  }
}

void find_suspect_pixels(const Evidence& evidence, const Geometry& shape, Suspects& suspects) {
  const std::vector<double> weights = projection_weights(evidence.seed(), shape.k);
  const uint64_t depth = shape.depth();
  std::vector<double> blend(depth * shape.groups);
  std::vector<double> filter(depth);
  for (uint64_t j = 0; j < shape.k; ++j) {
    evidence.input(f_tensor, j * depth, filter);
    double* sum = &blend[shape.group_of(j) * depth];
    for (uint64_t i = 0; i < depth; ++i) sum[i] += weights[j] * filter[i];
  }

  const uint64_t group = std::max<uint64_t>(8192 / shape.k, 1);
  evidence.parallel(ceil_div(shape.pixels(), group), [&](uint64_t task) {
    const uint64_t first = task * group;
    const uint64_t count = std::min(group, shape.pixels() - first);
    std::vector<double> found(count * shape.k);
    evidence.output(y_tensor, first * shape.k, found);
    std::vector<double> patch(blend.size());
    for (uint64_t i = 0; i < count; ++i) {
      read_patch(evidence, shape, first + i, patch.data());
      if (dot(&found[i * shape.k], weights.data(), shape.k) !=
          dot(patch.data(), blend.data(), patch.size())) {
        suspects.add(first + i);
      }
    }
  });
}

}  // namespace assay::conv2d
