// Convolution of NHWC images with KRSC filters.
#pragma once

#include <memory>

#include "kernels/cpu/kernel.hpp"
#include "kernels/cpu/packer.hpp"
#include "plugins/workloads/params/conv2d.hpp"

namespace assay::cpu {

struct Conv2d : Conv2dParams {
  using Conv2dParams::Conv2dParams;

  std::byte* x = nullptr;
  std::byte* f = nullptr;
  std::byte* y = nullptr;

  /// Each group is a product: output pixels by filters, summed over a filter's elements.
  Shape as_products() const { return {groups, pixels(), group_filters(), depth()}; }

  /// Those of `taps` that lie inside `size` inputs, for the output at `position`.
  Range taps_inside(size_t position, size_t taps, size_t size) const {
    const size_t start = position * stride;
    if (start >= pad && start + (taps - 1) * dilation < pad + size) return {0, taps};
    const auto first_to_reach = [&](size_t at) {
      return std::min<size_t>(ceil_div(at - std::min(at, start), dilation), taps);
    };
    const size_t first = first_to_reach(pad);
    return {first, first_to_reach(pad + size) - first};
  }

  /// Of the taps of all outputs along one axis.
  double share_inside(size_t outputs, size_t taps, size_t size) const {
    size_t inside = 0;
    for (size_t at = 0; at < outputs; ++at) inside += taps_inside(at, taps, size).count;
    return static_cast<double>(inside) / static_cast<double>(outputs * taps);
  }

  /// The workload counts the products with padding. If a kernel left out more of them, its rate
  /// could pass the device's ceiling by so much that the ceiling would be taken for wrong.
  static constexpr double least_share_multiplied = 0.88;
};

/// For any problem. This kernel and the next need `repack` whenever the filters have changed.
std::unique_ptr<PlannedKernel> plan_conv2d(const Conv2d& conv, const Arithmetic& arithmetic,
                                           const Blocking& blocking, uint32_t threads);

bool suits_direct_conv2d(const Conv2d& conv);
std::unique_ptr<PlannedKernel> plan_direct_conv2d(const Conv2d& conv, Isa isa,
                                                  const Blocking& blocking, uint32_t threads);

}  // namespace assay::cpu
