// A kernel that is planned for one problem, and whose threads never wait for each other.
#pragma once

#include <cstddef>
#include <cstdint>

namespace assay::cpu {

class PlannedKernel {
 public:
  virtual ~PlannedKernel() = default;

  /// How many it has work for.
  virtual uint32_t threads() const = 0;
  virtual size_t workspace_bytes() const = 0;
  /// Copies inputs into the workspace, if the kernel's comment says that it needs that.
  virtual void repack(std::byte* /*workspace*/) const {}
  /// One thread's part. All get the same workspace, which starts on a cache line.
  virtual void run(uint32_t thread, std::byte* workspace) const = 0;
};

}  // namespace assay::cpu
