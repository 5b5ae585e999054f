// Timing between two events on the stream, with and without a gate before them.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>

#include "kernel.hpp"

namespace assay::gpu {

class EventPair {
 public:
  void start(void* stream) const { driver().record(start_.get(), stream); }
  void stop(void* stream) const { driver().record(stop_.get(), stream); }
  double wait_for_ns() const {
    driver().wait(stop_.get());
    return 1e6 * driver().elapsed_ms(start_.get(), stop_.get());
  }

 private:
  Owned start_ = driver().create_event();
  Owned stop_ = driver().create_event();
};

/// Holds the stream behind a spinning kernel until the work and both events are queued, so that the
/// time has none of the host's launching in it.
///
/// A driver's queue takes about a thousand commands, and then blocks the host. So a long span is
/// cut into legs, each with its own gate and events, and their times are added.
class GatedTimer {
 public:
  GatedTimer(const char* gate_source, const Properties& device, void* stream)
      : gate_("assay_gate", gate_source, device), stream_(stream) {
    store(words().opened, ticket_);
  }

  /// Times what `spans` enqueues once.
  double time_ns(const Spans& spans) {
    legs_used_ = 0;
    waited_ = false;
    store(words().timed_out, 0);
    try {
      begin_leg();
      spans.enqueue();
      if (closed_) end_leg();
    } catch (...) {
      open();
      throw;
    }
    if (waited_) throw Unsupported(waits);
    double total_ns = 0;
    for (size_t leg = 0; leg < legs_used_; ++leg) total_ns += legs_[leg].wait_for_ns();
    if (std::atomic_ref(words().timed_out).load() == 0) return total_ns;
    throw Unsupported(
        "the gate timed out: the operation waits for the device, or launches more than a queue "
        "holds; ungated events include the time that launching takes");
  }

  /// The backend is about to enqueue a command.
  void before_command() {
    if (!closed_) return;
    if (commands_ == leg_commands) {
      end_leg();
      begin_leg();
    }
    ++commands_;
  }

  /// The backend is about to wait for the device, which a closed gate would make it do in vain.
  void before_waiting() {
    if (closed_) waited_ = true;
    open();
  }

  static constexpr const char* waits =
      "the operation waits for the device, so it cannot be held behind a gate; ungated events "
      "include the time that launching takes";

 private:
  static constexpr uint32_t leg_commands = 256;
  static constexpr std::chrono::nanoseconds limit = std::chrono::seconds(1);

  struct Words {
    uint64_t opened;
    uint64_t timed_out;
  };
  Words& words() const { return *static_cast<Words*>(words_.get()); }
  static void store(uint64_t& word, uint64_t value) { std::atomic_ref(word).store(value); }

  void begin_leg() {
    if (legs_used_ == legs_.size()) legs_.emplace_back();
    gate_.launch(1, 1, stream_, &words().opened, &words().timed_out, ++ticket_, limit.count());
    closed_ = true;
    commands_ = 0;
    legs_[legs_used_++].start(stream_);
  }
  void end_leg() {
    legs_[legs_used_ - 1].stop(stream_);
    open();
  }
  void open() {
    store(words().opened, ticket_);
    closed_ = false;
  }

  OwnKernel gate_;
  void* stream_;
  Owned words_ = require_pinned(sizeof(Words));
  std::deque<EventPair> legs_;
  size_t legs_used_ = 0;
  uint64_t ticket_ = 0;
  uint32_t commands_ = 0;
  bool closed_ = false;
  bool waited_ = false;
};

}  // namespace assay::gpu
