// A two-dimensional convolution (a cross-correlation, as in every neural network), in NHWC.
#include <assay/random.hpp>
#include <assay/sampling.hpp>
#include <assay/shaping.hpp>

#include "checking/narrowing.hpp"
#include "checking/whole_products.hpp"
#include "geometry.hpp"
#include "reference.hpp"

namespace assay::conv2d {
namespace {

/// Pattern 0 is reals, and the last is integers. Where reals could hide TF32, a pattern between
/// them has at most this many weights in each filter, and numbers that lose most in a narrower
/// type.
constexpr uint64_t few_terms = 16;

/// What every sample holds: the corners, edges and middle of the first and last images, an
/// output for each input that the host changed, and the outputs that it asks about.
struct Required {
  std::vector<uint64_t> pixels;
  std::vector<uint64_t> filters;

  Required(const Evidence& evidence, const Geometry& shape) {
    const Axis& down = shape.down;
    const Axis& across = shape.across;
    for (const uint64_t image : {uint64_t{0}, shape.batch - 1}) {
      for (uint64_t i = 0; i < 9; ++i) {
        pixels.push_back(
            shape.pixel(image, i / 3 * (down.outputs - 1) / 2, i % 3 * (across.outputs - 1) / 2));
      }
    }
    for (const uint64_t index : evidence.changed(x_tensor)) {
      const uint64_t place = index / shape.c;
      const auto p = down.reader_of(place / across.inputs % down.inputs);
      const auto q = across.reader_of(place % across.inputs);
      if (p && q) pixels.push_back(shape.pixel(place / across.inputs / down.inputs, *p, *q));
      filters.push_back(index % shape.c / shape.group_channels() * shape.group_filters());
    }
    for (const uint64_t index : evidence.changed(f_tensor))
      filters.push_back(index / shape.depth());
    for (const uint64_t index : evidence.changed(y_tensor)) {
      pixels.push_back(index / shape.k);
      filters.push_back(index % shape.k);
    }
  }
};

class Conv2d : public Problem {
 public:
  explicit Conv2d(const Value& params) : shape_(params), dtype_(shape_.dtype) {
    tensors = {
        make_tensor("x", ASSAY_ROLE_IN, dtype_, {shape_.batch, shape_.h, shape_.w, shape_.c}),
        make_tensor("f", ASSAY_ROLE_IN, dtype_,
                    {shape_.k, shape_.r, shape_.s, shape_.group_channels()}),
        make_tensor("y", ASSAY_ROLE_OUT, dtype_, {shape_.batch, shape_.p, shape_.q, shape_.k})};
    flops = product({2, shape_.pixels(), shape_.k, shape_.depth()});
    read_bytes = dense_bytes(tensors[x_tensor]) + dense_bytes(tensors[f_tensor]);
    write_bytes = dense_bytes(tensors[y_tensor]);
    arithmetic = dtype_;
    const bool may_hide =
        is_long_sum(shape_.depth()) ||
        any_has_few_elements(tensors[x_tensor], tensors[f_tensor], tensors[y_tensor]);
    if (shape_.is_tf32) arithmetic = ASSAY_TF32;
    patterns = shape_.as_precise() == ASSAY_F32 && may_hide ? 3 : 2;
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    if (pattern == 0) {
      fill_random(into, dtype_, seed);
    } else if (pattern == patterns - 1) {
      fill_random(into, dtype_, seed, whole_factors(shape_.depth(), dtype_));
    } else if (into.tensor == x_tensor) {
      fill_random(into, dtype_, seed, WorstToRound());
    } else {
      fill_few_weights(seed, into);
    }
    if (shape_.is_tf32) truncate_to_tf32(into);
  }

  Checked check(const Evidence& evidence) const override {
    const bool on_integers = evidence.pattern() == patterns - 1;
    const Bound bound = on_integers ? Bound() : Bound(shape_, tolerance(evidence.pattern()));
    const uint64_t band = affordable_band([&](uint64_t side) {
      return ceil_div(shape_.pixels(), side) * ceil_div(shape_.k, side) * (shape_.depth() + 32);
    });
    Required required(evidence, shape_);
    const AxisSample pixels(shape_.pixels(), band_along(shape_.pixels(), shape_.k, band),
                            Random(evidence.seed(), 0), std::move(required.pixels));
    const AxisSample filters(shape_.k, band_along(shape_.k, shape_.pixels(), band),
                             Random(evidence.seed(), 1), std::move(required.filters));

    const uint64_t doubles_a_pixel = shape_.depth() * shape_.groups + 2 * filters.size();
    const uint64_t group = std::clamp<uint64_t>(32768 / doubles_a_pixel, 1, 64);
    const auto compare = [&](uint64_t task, Tally& tally) {
      compare_pixels(evidence, shape_, bound, pixels.group(task, group), filters, tally);
    };
    const Tally sample =
        tally_in_parallel(evidence, y_tensor, ceil_div(pixels.size(), group), compare);
    Checked checked = sample.verdict();
    if (!on_integers || sample.compared() == element_count(tensors[y_tensor])) return checked;

    Suspects suspects;
    find_suspect_pixels(evidence, shape_, suspects);
    Tally tally(tensors[y_tensor]);
    if (!suspects.first().empty()) {
      compare_pixels(evidence, shape_, bound, suspects.first(), AxisSample(shape_.k), tally);
    }
    suspects.settle(tally, "pixels", checked);
    return checked;
  }

 private:
  /// Terms of one sign may each cost a rounding of the whole sum.
  double tolerance(uint64_t pattern) const {
    if (pattern == 0)
      return product_tolerance(shape_.as_precise(), computed_in(dtype_), shape_.depth());
    return sum_tolerance(dtype_) + few_terms * precision_of(dtype_).roundoff;
  }

  /// One in each stretch of a filter. The last lies on a tap that some output reads, even if most
  /// fall in the padding.
  void fill_few_weights(uint64_t seed, const assay_elements& into) const {
    std::fill_n(static_cast<float*>(into.data), into.count, 0.0F);
    const Random random(seed, f_tensor);
    const uint64_t depth = shape_.depth();
    const uint64_t stretch = ceil_div(depth, few_terms - 1);
    const uint64_t width = shape_.group_channels();
    const uint64_t read_tap =
        shape_.down.tap_in_use() * shape_.across.taps + shape_.across.tap_in_use();
    const auto plant_among = [&](uint64_t first, uint64_t count) {
      const uint64_t index = first + random.choose(first, count);
      plant(into, dtype_, index, WorstToRound()(random[index], double{}));
    };
    for (uint64_t start = into.first / depth * depth; start < into.first + into.count;
         start += depth) {
      for (uint64_t at = 0; at < depth; at += stretch) {
        plant_among(start + at, std::min(stretch, depth - at));
      }
      plant_among(start + read_tap * width, width);
    }
  }

  Geometry shape_;
  assay_dtype dtype_;
};

/// A 3x3 layer that keeps its images' size. Images grow to 56x56, and then grow in number.
Value shape(uint64_t elements) {
  const double wanted = within_reach(elements);
  const uint64_t channels = power_of_two_size(std::sqrt(wanted / 16), 128);
  const double pixels = wanted / static_cast<double>(channels);
  const double batch = std::ceil(pixels / (56 * 56));
  const double h = std::round(std::sqrt(pixels / batch));
  const uint64_t taps = wanted < 9 ? 1 : 3;
  return Value::Map{{"batch", static_cast<uint64_t>(batch)},
                    {"h", static_cast<uint64_t>(h)},
                    {"w", static_cast<uint64_t>(std::round(pixels / batch / h))},
                    {"c", channels},
                    {"k", channels},
                    {"r", taps},
                    {"s", taps},
                    {"pad", taps / 2}};
}

}  // namespace
}  // namespace assay::conv2d

ASSAY_PLUGIN(plugin) {
  assay::add_workload<assay::conv2d::Conv2d>(
      plugin, {.name = "conv2d",
               .help = "a convolution of images x (NHWC) with filters f (KRSC)",
               .params = assay::Conv2dParams::fields(),
               .shape = assay::conv2d::shape});
}
