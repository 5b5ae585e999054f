#include "timers.hpp"

#include <algorithm>

#include <assay/host.hpp>
#include <assay/solution.h>

namespace assay::gpu {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr const char* operation_waits =
    "the operation waits for the device, so it cannot be queued whole";

bool synchronises(const Spans& spans) {
  return (spans.operation_flags() & ASSAY_OPERATION_SYNCHRONISES) != 0;
}

/// Sets a flag for as long as it lives.
class ScopedFlag {
 public:
  explicit ScopedFlag(bool& flag) : flag_(flag) { flag_ = true; }
  ScopedFlag(const ScopedFlag&) = delete;
  ScopedFlag& operator=(const ScopedFlag&) = delete;
  ~ScopedFlag() { flag_ = false; }

 private:
  bool& flag_;
};

Clock::duration time_to_synchronise() {
  const auto start = Clock::now();
  driver().synchronise();
  return Clock::now() - start;
}

}  // namespace

void Timers::by_trace(const Spans& spans, std::span<double> times_ns) {
  // A tracer instruments each kernel at its first launch, and may wait for the device as it does.
  // So that launch is neither blocked nor counted.
  if (!tracing_) traced_ns(spans, false);
  tracing_ = true;
  bool blocked = !synchronises(spans);
  for (double& time_ns : times_ns) {
    std::optional<double> traced = traced_ns(spans, blocked);
    // One timeout may be the host's: it was descheduled, or the tracer wanted more memory.
    if (!traced && !waited_ && !blocking_fails_) traced = traced_ns(spans, blocked);
    if (blocked) blocking_fails_ = !traced && !waited_;
    if (!traced) traced = traced_ns(spans, blocked = false);
    time_ns = traced.value_or(0);
  }
}

/// None if the span could not be queued whole while the stream was blocked.
std::optional<double> Timers::traced_ns(const Spans& spans, bool blocked) {
  if (blocked) blocking_kernel();
  spans.prepare();
  // With the device idle, every new record is the span's, and work on another stream cannot
  // overlap the flush.
  driver().synchronise();
  tracer_->begin();
  size_t segments = 0;
  if (blocked) {
    segments = blocking_kernel().block({.timeout = blocking_fails_ ? 1ms : 250ms},
                                       [&] { enqueue(spans); });
  } else {
    enqueue(spans);
  }
  driver().synchronise();
  const std::vector<Activity> activities = tracer_->end();

  if (host_copied_)
    throw Invalid("the host makes part of such a copy, which a trace does not show");
  if (blocked && (blocking_kernel().timed_out() || waited_)) return std::nullopt;

  const auto traced_segments =
      static_cast<size_t>(std::ranges::count(activities, true, &Activity::is_blocking_kernel));
  const size_t work = activities.size() - traced_segments;
  if (traced_segments != segments || work < commands_)
    throw Unsupported("the trace lacks some of the launches");
  if (work == 0) throw Unsupported("the trace shows no work on the device");
  if (!blocked && blocking_fails_ && !synchronises(spans) && work > 1) {
    warn(
        "the operation waits for the device, or launches more than a queue holds; its time "
        "includes the host's work between its kernels");
  }
  return extent_ns(activities);
}

void Timers::by_graph(const Spans& spans, std::span<double> times_ns) {
  if (synchronises(spans)) throw Invalid(operation_waits);
  if ((spans.operation_flags() & ASSAY_OPERATION_NOT_REPLAYABLE) != 0)
    throw Invalid("the operation does more than queue work, so a graph of it cannot be replayed");
  reset();
  require_one_stream(spans);
  Owned graph;
  const auto replay = [&] { driver().replay(graph.get(), stream_); };
  const auto first_replay_ns = [&](uint64_t copies) {  // It uploads the graph.
    graph = capture(spans, copies);
    return blocked_ns(replay);
  };
  // Events add about 2 us. Where nothing must come between spans, many in a row share that.
  const double once_ns = std::max(first_replay_ns(1), 1.0);
  const auto copies =
      static_cast<uint64_t>(spans.prepares() ? 1 : std::clamp(4e5 / once_ns, 1.0, 100.0));
  if (copies > 1) first_replay_ns(copies);
  for (double& time_ns : times_ns) {
    spans.prepare();
    time_ns = blocked_ns(replay) / static_cast<double>(copies);
  }
}

Owned Timers::capture(const Spans& spans, uint64_t copies) {
  const ScopedFlag capturing(capturing_);
  try {
    return driver().capture(stream_, [&] {
      for (uint64_t copy = 0; copy < copies; ++copy) enqueue(spans);
    });
  } catch (const Error& error) {  // It has run outside a capture, so it is not broken.
    if (waited_) throw Invalid(operation_waits);
    throw Unsupported(std::string("it cannot be captured in a graph: ") + error.what());
  }
}

void Timers::by_events(const Spans& spans, std::span<double> times_ns) {
  if (synchronises(spans)) throw Invalid(operation_waits);
  reset();
  require_one_stream(spans);
  for (double& time_ns : times_ns) {
    spans.prepare();
    time_ns = blocked_ns([&] { enqueue(spans); });
  }
}

double Timers::blocked_ns(const std::function<void()>& enqueue) {
  size_t segments = 0;
  waited_ = false;
  blocking_kernel().block(
      {.timeout = 1s,
       .at_start = [&] { driver().record(events(segments).start.get(), stream_); },
       .at_end = [&] { driver().record(events(segments++).stop.get(), stream_); }},
      enqueue);
  if (waited_) throw Invalid(operation_waits);
  double total_ns = 0;
  for (size_t segment = 0; segment < segments; ++segment) total_ns += events(segment).wait_for_ns();
  if (!blocking_kernel().timed_out()) return total_ns;
  throw Unsupported(
      "the blocking kernel timed out: the operation waits for the device, or launches more than a "
      "queue holds; ungated events include the time that launching takes");
}

void Timers::by_ungated_events(const Spans& spans, std::span<double> times_ns) {
  reset();
  require_one_stream(spans);
  const EventPair& pair = events(0);
  for (double& time_ns : times_ns) {
    spans.prepare();
    // Launching must not hide behind a flush in some samples, and show in others.
    driver().synchronise();
    driver().record(pair.start.get(), stream_);
    enqueue(spans);
    driver().record(pair.stop.get(), stream_);
    time_ns = pair.wait_for_ns();
  }
}

/// Events and graphs see one stream, and no API lists the others. But work on them shows as a
/// device that is still busy once ours is done. A short operation is repeated, so that such work
/// piles up. The host may be interrupted at any time, so it takes several such results in a row.
void Timers::require_one_stream(const Spans& spans) {
  const auto start = Clock::now();
  const bool at_once = leaves_device_busy(spans, 1);
  const int runs = Clock::now() - start < 200us ? 32 : 1;
  if (runs == 1 && !at_once) return;
  for (int attempt = 0; attempt < 4; ++attempt) {
    if (!leaves_device_busy(spans, runs)) return;
  }
  throw Unsupported("the operation leaves work on another stream, which this timer would miss");
}

bool Timers::leaves_device_busy(const Spans& spans, int runs) {
  driver().synchronise();
  for (int run = 0; run < runs; ++run) enqueue(spans);
  driver().record(events(0).stop.get(), stream_);
  driver().wait(events(0).stop.get());
  const Clock::duration after_ours = time_to_synchronise();
  return after_ours > 2 * time_to_synchronise() + 20us;
}

void Timers::enqueue(const Spans& spans) {
  waited_ = host_copied_ = false;
  commands_ = 0;
  const ScopedFlag enqueueing(enqueueing_);
  spans.enqueue();
}

void Timers::before_command() {
  ++commands_;
  if (blocking_kernel_) blocking_kernel_->before_command();
}

void Timers::before_waiting() {
  if (!enqueueing_) return;
  waited_ = true;
  if (capturing_) throw Failed(operation_waits);
  if (blocking_kernel_) blocking_kernel_->unblock();  // Or the wait would last until the timeout.
}

void Timers::before_host_copy() {
  if (enqueueing_) host_copied_ = true;
  before_waiting();
}

void Timers::reset() {
  if (enqueueing_) return;
  tracing_ = blocking_fails_ = false;
  if (tracer_ != nullptr) tracer_->stop();
}

BlockingKernel& Timers::blocking_kernel() {
  try {
    return blocking_kernel_ ? *blocking_kernel_ : blocking_kernel_.emplace(device_, stream_);
  } catch (const Unavailable& missing) {
    throw Unsupported(std::string("the blocking kernel cannot be compiled: ") + missing.what());
  }
}

const Timers::EventPair& Timers::events(size_t segment) {
  while (events_.size() <= segment) events_.emplace_back();
  return events_[segment];
}

double Timers::EventPair::wait_for_ns() const {
  driver().wait(stop.get());
  return 1e6 * driver().elapsed_ms(start.get(), stop.get());
}

}  // namespace assay::gpu
