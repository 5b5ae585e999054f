// Convolution of NHWC images with KRSC filters.
#pragma once

#include <memory>

#include "kernels/cpu/isa.hpp"
#include "kernels/cpu/kernel.hpp"
#include "kernels/cpu/matrix.hpp"
#include "kernels/cpu/partition.hpp"
#include "plugins/workloads/params/conv2d.hpp"

namespace assay::cpu {

struct Conv2d : Conv2dParams {
  using Conv2dParams::Conv2dParams;

  std::byte* x = nullptr;
  std::byte* f = nullptr;
  std::byte* y = nullptr;

  /// Each group is a product: output pixels by filters, summed over a filter's elements.
  Shape as_products() const { return {groups, pixels(), group_filters(), depth()}; }
};

/// The kernel needs `repack` whenever the filters have changed.
std::unique_ptr<PlannedKernel> plan_conv2d(const Conv2d& conv, Isa isa, const Blocking& blocking,
                                           uint32_t threads);

}  // namespace assay::cpu
