// Holding a stream behind a spinning kernel until a span's work is queued, so that its time has
// none of the host's launching in it.
#pragma once

#include <atomic>
#include <chrono>

#include "kernel.hpp"

namespace assay::gpu {

/// A driver's queue takes about a thousand commands, and then blocks the host. So a long span is
/// cut into legs, each behind a gate of its own.
class Gate {
 public:
  static constexpr const char* kernel_name = "assay_gate";

  struct Plan {
    std::chrono::nanoseconds limit;          ///< A gate that is closed for this long opens itself.
    std::function<void()> at_start = [] {};  ///< These two enqueue what brackets each leg.
    std::function<void()> at_end = [] {};
  };

  Gate(const char* source, const Properties& device, void* stream)
      : kernel_(kernel_name, source, device), stream_(stream) {
    open();
  }

  /// Calls `enqueue` with the gate closed, and returns the number of legs. It does not wait.
  size_t hold(const Plan& plan, const std::function<void()>& enqueue) {
    plan_ = &plan;
    legs_ = 0;
    std::atomic_ref(words().timed_out).store(0);
    try {
      begin_leg();
      enqueue();
      if (closed_) end_leg();
    } catch (...) {
      open();
      throw;
    }
    return legs_;
  }

  /// Whether the last span's gate opened itself. Ask once the stream has passed it.
  bool timed_out() const { return std::atomic_ref(words().timed_out).load() != 0; }

  /// The backend is about to enqueue a command.
  void before_command() {
    if (!closed_) return;
    if (commands_ == leg_commands) {
      end_leg();
      begin_leg();
    }
    ++commands_;
  }

  void open() {
    std::atomic_ref(words().opened).store(ticket_);
    closed_ = false;
  }

 private:
  static constexpr uint32_t leg_commands = 256;

  struct Words {
    uint64_t opened;
    uint64_t timed_out;
  };
  Words& words() const { return *static_cast<Words*>(words_.get()); }

  void begin_leg() {
    kernel_.launch(1, 1, stream_, &words().opened, &words().timed_out, ++ticket_,
                   plan_->limit.count());
    closed_ = true;
    commands_ = 0;
    ++legs_;
    plan_->at_start();
  }
  void end_leg() {
    plan_->at_end();
    open();
  }

  OwnKernel kernel_;
  void* stream_;
  Owned words_ = require_pinned(sizeof(Words));
  const Plan* plan_ = nullptr;
  size_t legs_ = 0;
  uint64_t ticket_ = 0;
  uint32_t commands_ = 0;
  bool closed_ = false;
};

}  // namespace assay::gpu
