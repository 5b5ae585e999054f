// The operation of a kernel that is planned for its problem and has a workspace.
#pragma once

#include <memory>

#include <assay/solution.hpp>
#include <assay/threads.hpp>

#include "kernels/cpu/kernel.hpp"

namespace assay::tuned {

class Planned : public Operation {
 public:
  Planned(const Job& job, std::unique_ptr<cpu::PlannedKernel> kernel);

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

/// The elements of a block that is to stay in a core's L2 cache, widened for computing in `dtype`.
size_t l2_room(const Job& job, assay_dtype dtype);

}  // namespace assay::tuned
