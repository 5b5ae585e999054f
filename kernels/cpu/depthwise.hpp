// Convolution in which each channel has one filter of its own.
#pragma once

#include "kernels/cpu/conv2d.hpp"

namespace assay::cpu {

/// A tile's pixels; the lines that are done together; and the most pixels that those may read.
inline constexpr size_t depthwise_pixels = 4;
inline constexpr size_t depthwise_lines = 4;
inline constexpr size_t depthwise_inputs = 1024;

inline bool is_depthwise(const Conv2d& conv) {
  return conv.groups > 1 && conv.groups == conv.c && conv.groups == conv.k;
}

/// The kernel needs `repack` whenever the filters have changed.
std::unique_ptr<PlannedKernel> plan_depthwise(const Conv2d& conv, Isa isa, uint32_t threads);

}  // namespace assay::cpu
