// A two-dimensional convolution (a cross-correlation, as in every neural network), in NHWC.
#include <assay/random.hpp>
#include <assay/sampling.hpp>
#include <assay/shaping.hpp>

#include "checking/whole_products.hpp"
#include "geometry.hpp"
#include "reference.hpp"

namespace assay::conv2d {
namespace {

constexpr uint64_t integer_pattern = 1;

/// What every sample holds: the corners, edges and middle of the first and last images, and an
/// output for each input that the host changed.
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
      filters.push_back(index % shape.c / (shape.c / shape.groups) * (shape.k / shape.groups));
    }
    for (const uint64_t index : evidence.changed(f_tensor))
      filters.push_back(index / shape.depth());
  }
};

class Conv2d : public Problem {
 public:
  explicit Conv2d(const Value& params)
      : dtype_(dtype_named(params["dtype"].text())), shape_(params) {
    const Axis& down = shape_.down;
    const Axis& across = shape_.across;
    tensors = {make_tensor("x", ASSAY_ROLE_IN, dtype_,
                           {shape_.batch, down.inputs, across.inputs, shape_.c}),
               make_tensor("f", ASSAY_ROLE_IN, dtype_,
                           {shape_.k, down.taps, across.taps, shape_.c / shape_.groups}),
               make_tensor("y", ASSAY_ROLE_OUT, dtype_,
                           {shape_.batch, down.outputs, across.outputs, shape_.k})};
    flops = product({2, shape_.pixels(), shape_.k, shape_.depth()});
    read_bytes = dense_bytes(tensors[x_tensor]) + dense_bytes(tensors[f_tensor]);
    write_bytes = dense_bytes(tensors[y_tensor]);
    arithmetic = dtype_;
    patterns = 2;
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    if (pattern == integer_pattern) {
      fill_random(into, dtype_, seed, whole_factors(shape_.depth(), dtype_));
    } else {
      fill_random(into, dtype_, seed);
    }
  }

  Checked check(const Evidence& evidence) const override {
    const bool on_integers = evidence.pattern() == integer_pattern;
    const double tolerance =
        on_integers ? 0 : product_tolerance(dtype_, computed_in(dtype_), shape_.depth());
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
      compare_pixels(evidence, shape_, tolerance, pixels.group(task, group), filters, tally);
    };
    const Tally sample =
        tally_in_parallel(evidence, y_tensor, ceil_div(pixels.size(), group), compare);
    Checked checked = sample.verdict();
    if (!on_integers || sample.compared() == element_count(tensors[y_tensor])) return checked;

    Suspects suspects;
    find_suspect_pixels(evidence, shape_, suspects);
    Tally tally(tensors[y_tensor]);
    if (!suspects.first().empty()) {
      compare_pixels(evidence, shape_, 0, suspects.first(), AxisSample(shape_.k), tally);
    }
    suspects.settle(tally, "pixels", checked);
    return checked;
  }

 private:
  assay_dtype dtype_;
  Geometry shape_;
};

std::vector<Field> fields() {
  return {
      size_field("batch", "images").fallback("1"),
      size_field("h", "an image's height").fallback("56"),
      size_field("w", "an image's width").fallback("h"),
      size_field("c", "input channels").fallback("64"),
      size_field("k", "filters, or output channels").fallback("c"),
      size_field("r", "a filter's height").fallback("3"),
      size_field("s", "a filter's width").fallback("r"),
      integer_field("stride", "inputs between two outputs").range(1).fallback("1"),
      integer_field("pad", "zeros on each of an image's four sides").range(0).fallback("0"),
      integer_field("dilation", "inputs between two taps").range(1).fallback("1"),
      integer_field("groups", "parts of the channels that do not mix").range(1).fallback("1"),
      dtype_field(),
  };
}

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
               .params = assay::conv2d::fields(),
               .shape = assay::conv2d::shape});
}
