// The ways of timing spans on one device's stream. abilities/timers.h has their contract.
#pragma once

#include <deque>
#include <optional>

#include "blocking_kernel.hpp"
#include "trace.hpp"

namespace assay::gpu {

class Timers {
 public:
  /// `tracer` may be null.
  Timers(const Properties& device, void* stream, Tracer* tracer)
      : device_(device), stream_(stream), tracer_(tracer) {}

  void by_trace(const Spans& spans, std::span<double> times_ns);
  void by_graph(const Spans& spans, std::span<double> times_ns);
  void by_events(const Spans& spans, std::span<double> times_ns);
  void by_ungated_events(const Spans& spans, std::span<double> times_ns);

  // The backend tells them what it is about to do.
  void before_command();
  void before_waiting();
  /// A copy that the calling thread takes part in.
  void before_host_copy();
  /// Makes ready for another operation, or for something other than timing.
  void reset();

 private:
  struct EventPair {
    Owned start = driver().create_timing_event();
    Owned stop = driver().create_timing_event();
    double wait_for_ns() const;
  };

  BlockingKernel& blocking_kernel();
  const EventPair& events(size_t segment);
  std::optional<double> traced_ns(const Spans& spans, bool blocked);
  double blocked_ns(const std::function<void()>& enqueue);
  Owned capture(const Spans& spans, uint64_t copies);
  void enqueue(const Spans& spans);
  void require_one_stream(const Spans& spans);
  bool leaves_device_busy(const Spans& spans, int runs);

  const Properties& device_;
  void* stream_;
  Tracer* tracer_;
  std::optional<BlockingKernel> blocking_kernel_;
  std::deque<EventPair> events_;

  // What the last `enqueue` did through the backend.
  bool enqueueing_ = false;
  bool waited_ = false;
  bool host_copied_ = false;
  uint64_t commands_ = 0;

  bool capturing_ = false;
  bool tracing_ = false;
  bool blocking_fails_ = false;  ///< The blocking kernel keeps timing out in traced spans.
};

}  // namespace assay::gpu
