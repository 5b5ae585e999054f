// Which inputs each output of a convolution reads.
#pragma once

#include <algorithm>
#include <optional>

#include <assay/tensor.hpp>

#include "params/conv2d.hpp"

namespace assay::conv2d {

/// The tensors, in order.
enum : size_t { x_tensor, f_tensor, y_tensor };

/// Height or width.
struct Axis {
  uint64_t inputs, taps, outputs, stride, pad, dilation;

  /// In the padding it is `inputs` or more.
  uint64_t input_at(uint64_t output, uint64_t tap) const {
    return output * stride + tap * dilation - pad;
  }

  /// The first tap with which the first output is past the padding, or else the last tap.
  uint64_t tap_in_use() const { return std::min(ceil_div(pad, dilation), taps - 1); }

  /// An output that reads this input, unless the stride steps over it.
  std::optional<uint64_t> reader_of(uint64_t input) const;
};

/// A pixel is a place in the output, counted through the batch.
struct Geometry : Conv2dParams {
  using Conv2dParams::Conv2dParams;

  uint64_t pixel(uint64_t image, uint64_t row, uint64_t column) const {
    return (image * p + row) * q + column;
  }
  uint64_t group_of(uint64_t filter) const { return filter / group_filters(); }

  Axis down{h, r, p, stride, pad, dilation};
  Axis across{w, s, q, stride, pad, dilation};
};

}  // namespace assay::conv2d
