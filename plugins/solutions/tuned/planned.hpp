// The operation of a kernel that is planned for its problem and has a workspace.
#pragma once

#include <assay/solution.hpp>
#include <assay/threads.hpp>

#include "kernels/cpu/kernel.hpp"

namespace assay::tuned {

class Planned : public Operation {
 public:
  Planned(const Job& job, std::unique_ptr<cpu::PlannedKernel> kernel)
      : threads_(job),
        kernel_(std::move(kernel)),
        count_(kernel_->threads()),
        workspace_(static_cast<std::byte*>(job.native(job.workspace(kernel_->workspace_bytes())))) {
    details.set("threads_used", count_);
  }

  void repack() override { kernel_->repack(workspace_); }
  void enqueue() override {
    threads_.run(count_, [this](uint32_t thread) { kernel_->run(thread, workspace_); });
  }

 private:
  Threads threads_;
  std::unique_ptr<cpu::PlannedKernel> kernel_;
  uint32_t count_;
  std::byte* workspace_;
};

/// What a block that is to stay in a core's L2 cache may take of it.
inline size_t l2_room_bytes(const Job& job) {
  return std::clamp<size_t>(job.facts()["l2_bytes"].otherwise(0).count() / 2, 128 << 10, 1 << 20);
}

}  // namespace assay::tuned
