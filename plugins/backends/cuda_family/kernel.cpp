#include "kernel.hpp"

#include <fmt/core.h>

#include "common/code_report.hpp"

namespace assay::gpu {
namespace {

Dimensions narrow(const uint64_t* sizes) {
  return {static_cast<uint32_t>(sizes[0]), static_cast<uint32_t>(sizes[1]),
          static_cast<uint32_t>(sizes[2])};
}

void at_most(uint64_t limit, uint64_t asked, const char* what, const char* axis = "") {
  if (asked <= limit) return;
  throw Unsupported(fmt::format("{} {}{} is over the limit of {}", asked, what, axis, limit));
}

}  // namespace

LoadedKernel::LoadedKernel(const assay_source& source, const Properties& device)
    : device_(device), function_(driver().load(driver().compiler().build(source, device.target))) {
  if (wants_code_report()) report_.emplace(driver().compiler(), source, device.target);
}

void LoadedKernel::launch(const assay_launch& shape, void** arguments, void* stream) {
  if (report_) report_->add(shape);
  check_limits(shape);
  const auto shared_bytes = static_cast<uint32_t>(shape.shared_bytes);
  if (shared_bytes > allowed_shared_bytes_) {
    driver().allow_shared_bytes(function_.handle, shared_bytes);
    allowed_shared_bytes_ = shared_bytes;
  }
  driver().launch(function_.handle, narrow(shape.grid), narrow(shape.block), shared_bytes,
                  arguments, stream);
}

void LoadedKernel::check_limits(const assay_launch& shape) const {
  constexpr std::array axes{" in x", " in y", " in z"};
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    const uint64_t blocks = shape.grid[axis];
    const uint64_t threads = shape.block[axis];
    if (blocks == 0 || threads == 0) throw Invalid("a grid's and a block's sizes are at least 1");
    at_most(device_.grid[axis], blocks, "blocks", axes[axis]);
    at_most(device_.block[axis], threads, "threads a block", axes[axis]);
    at_most(device_.axis_threads, blocks * threads, "threads", axes[axis]);
  }
  at_most(function_.block_threads, shape.block[0] * shape.block[1] * shape.block[2],
          "threads a block of this kernel");
  at_most(device_.shared_bytes - function_.declared_shared_bytes, shape.shared_bytes,
          "bytes of dynamic shared memory");
}

}  // namespace assay::gpu
