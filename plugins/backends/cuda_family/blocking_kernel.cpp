#include "blocking_kernel.hpp"

#include <atomic>

namespace assay::gpu {
namespace {

constexpr const char* blocking_source =
#include "blocking_kernel.inc"
    ;

}  // namespace

BlockingKernel::BlockingKernel(const Properties& device, void* stream)
    : kernel_(name, blocking_source, device), stream_(stream) {
  unblock();
}

size_t BlockingKernel::block(const Plan& plan, const std::function<void()>& enqueue) {
  plan_ = &plan;
  segments_ = 0;
  std::atomic_ref(flags().timed_out).store(0);
  try {
    begin_segment();
    enqueue();
    if (is_blocking_) end_segment();
  } catch (...) {
    unblock();
    throw;
  }
  return segments_;
}

void BlockingKernel::unblock() {
  std::atomic_ref(flags().released).store(ticket_);
  is_blocking_ = false;
}

bool BlockingKernel::timed_out() const { return std::atomic_ref(flags().timed_out).load() != 0; }

void BlockingKernel::before_command() {
  constexpr uint32_t segment_commands = 256;
  if (!is_blocking_) return;
  if (commands_ == segment_commands) {
    end_segment();
    begin_segment();
  }
  ++commands_;
}

void BlockingKernel::begin_segment() {
  kernel_.launch(1, 1, stream_, &flags().released, &flags().timed_out, ++ticket_,
                 plan_->timeout.count());
  is_blocking_ = true;
  commands_ = 0;
  ++segments_;
  plan_->at_start();
}

void BlockingKernel::end_segment() {
  plan_->at_end();
  unblock();
}

}  // namespace assay::gpu
