// Convolution of NHWC images with KRSC filters.
#pragma once

#include <memory>

#include "kernels/cpu/isa.hpp"
#include "kernels/cpu/kernel.hpp"
#include "kernels/cpu/matrix.hpp"
#include "kernels/cpu/partition.hpp"

namespace assay::cpu {

struct Conv2d {
  size_t batch, h, w, c;
  size_t k, r, s;
  size_t p, q;
  size_t stride, pad, dilation, groups;
  assay_dtype dtype;
  std::byte* x = nullptr;
  std::byte* f = nullptr;
  std::byte* y = nullptr;

  /// Each group is a product: output pixels by filters, summed over a filter's elements.
  Shape as_products() const { return {groups, batch * p * q, k / groups, r * s * (c / groups)}; }
};

/// The kernel needs `repack` whenever the filters have changed.
std::unique_ptr<PlannedKernel> plan_conv2d(const Conv2d& conv, Isa isa, const Blocking& blocking,
                                           uint32_t threads);

}  // namespace assay::cpu
