// Times operations with one timer: the only code that runs around the timed region.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <assay/abilities/counters.h>

#include "common/words.hpp"
#include "host/abi/operation.hpp"
#include "host/measure/timing.hpp"

namespace assay::host {

/// One of a backend's timers, or nothing for the host's wall clock.
using TimerChoice = std::optional<assay_timer>;

/// The timers to try in turn: the one that is named, or else all, the most exact first.
std::vector<TimerChoice> timers_for(const assay_backend& backend,
                                    const std::optional<std::string>& name);

class Stopwatch {
 public:
  /// `prepare`, if there is one, runs untimed before each operation.
  Stopwatch(const OpenDevice& device, ReadyOperation& operation, TimerChoice timer,
            bool sync_after_op, std::function<void()> prepare);

  std::string name() const;
  double resolution_ns() const;
  bool is_wall() const { return !timer_; }
  /// One that prepares and waits as this one does, with the wall clock for its timer.
  Stopwatch by_wall() const;

  /// Throws Unsupported only if the timer cannot time this operation.
  Timing time(uint64_t operations);
  /// Whether the timer runs or records the operation before the span that it times. It times one.
  bool rehearses();
  /// Reads counters in place of the clock.
  Value count(const assay_counters& counters, const Words& names, uint64_t operations);

 private:
  double time_by_wall(uint64_t spans);
  double time_by_device(uint64_t spans);
  void enqueue_span();
  assay_spans request_for(uint64_t spans);
  void check(Reply& reply, assay_status status);
  template <class Body>
  static assay_status relay(void* context, const Body& body) noexcept;

  const OpenDevice& device_;
  ReadyOperation& operation_;
  TimerChoice timer_;
  std::function<void()> prepare_;
  bool one_to_a_span_;
  uint64_t operations_in_span_ = 1;
  Duration enqueueing_{};
  uint64_t enqueued_ = 0;
  std::exception_ptr failure_;  ///< Of a callback, on its way round the backend's timer.
};

}  // namespace assay::host
