#include "planned.hpp"

#include <algorithm>

#include <assay/floating.hpp>

namespace assay::tuned {

Planned::Planned(const Job& job, std::unique_ptr<cpu::PlannedKernel> kernel)
    : threads_(job),
      kernel_(std::move(kernel)),
      count_(kernel_->threads()),
      workspace_(static_cast<std::byte*>(job.native(job.workspace(kernel_->workspace_bytes())))) {
  details.set("threads_used", count_);
}

size_t l2_room(const Job& job, assay_dtype dtype) {
  const size_t half = job.facts()["l2_bytes"].otherwise(0).count() / 2;
  return std::clamp<size_t>(half, 128 << 10, 1 << 20) / dtype_bytes(computed_in(dtype));
}

}  // namespace assay::tuned
