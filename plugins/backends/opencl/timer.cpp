#include "timer.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include <assay/solution.h>

namespace assay::opencl {
namespace {

/// Blocks the queue behind a user event. An operation that waits for the queue would then wait for
/// ever, so a watchdog unblocks it once it has found it blocked twice in a row, a second apart.
class QueueBlocker {
 public:
  explicit QueueBlocker(cl_context context) : context_(context) {}
  ~QueueBlocker() { unblock(); }

  /// The event to wait behind. It lives until the next call.
  cl_event block() {
    const std::lock_guard lock(mutex_);
    event_.reset(create("make an event", api().clCreateUserEvent, context_));
    state_ = State::blocked;
    return event_.get();
  }

  /// False if the watchdog has done it already.
  bool unblock() {
    const std::lock_guard lock(mutex_);
    return release();
  }

 private:
  enum class State { free, blocked, seen_blocked };

  bool release() {
    if (std::exchange(state_, State::free) == State::free) return false;
    api().clSetUserEventStatus(event_.get(), CL_COMPLETE);
    return true;
  }

  void watch(const std::stop_token& stop) {
    std::condition_variable_any sleep;
    std::unique_lock lock(mutex_);
    while (!sleep.wait_for(lock, stop, std::chrono::seconds(1),
                           [&] { return stop.stop_requested(); })) {
      if (state_ == State::seen_blocked) release();
      if (state_ == State::blocked) state_ = State::seen_blocked;
    }
  }

  cl_context context_;
  std::mutex mutex_;
  OwnedEvent event_;
  State state_ = State::free;
  std::jthread watchdog_{[this](const std::stop_token& stop) { watch(stop); }};
};

/// Commands whose times bracket a span. A marker would do less, but Intel's GPU driver stamps one
/// as it enters the pipeline, while the work before it is still running.
class TimestampCommands {
 public:
  explicit TimestampCommands(const Session& session)
      : queue_(session.queue.get()),
        word_(create("make the timer's buffer", api().clCreateBuffer, session.context.get(),
                     CL_MEM_READ_WRITE, sizeof(cl_uint), nullptr)) {}

  OwnedEvent enqueue(cl_event after) const {
    const cl_uint zero = 0;
    cl_event stamp = nullptr;
    check(api().clEnqueueFillBuffer(queue_, word_.get(), &zero, sizeof zero, 0, sizeof zero,
                                    after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr,
                                    &stamp),
          "enqueue the timer's command");
    return OwnedEvent(stamp);
  }

 private:
  cl_command_queue queue_;
  OwnedMemory word_;
};

/// 0 if the driver does not know.
cl_ulong clock_ns(const OwnedEvent& stamp, cl_profiling_info when) {
  return find_info<cl_ulong>(api().clGetEventProfilingInfo, stamp.get(), when).value_or(0);
}

}  // namespace

void time_with_events(const Session& session, const Spans& spans, std::span<double> times_ns) {
  const bool blocks = (spans.operation_flags() & ASSAY_OPERATION_SYNCHRONISES) == 0;
  const TimestampCommands stamps(session);
  QueueBlocker blocker(session.context.get());
  for (double& time_ns : times_ns) {
    spans.prepare();
    const OwnedEvent start = stamps.enqueue(blocks ? blocker.block() : nullptr);
    spans.enqueue();
    const OwnedEvent stop = stamps.enqueue(nullptr);
    const bool stayed_blocked = !blocks || blocker.unblock();
    cl_event last = stop.get();
    check(api().clWaitForEvents(1, &last), "finish the timed operation");
    if (!stayed_blocked) {
      throw Unsupported("the operation waited for the OpenCL queue while the timer held it");
    }
    const cl_ulong start_ns = clock_ns(start, CL_PROFILING_COMMAND_END);
    const cl_ulong stop_ns = clock_ns(stop, CL_PROFILING_COMMAND_START);
    if (start_ns == 0 || stop_ns < start_ns) {
      throw Unsupported("this OpenCL driver gives its commands no usable times");
    }
    time_ns = static_cast<double>(stop_ns - start_ns);
  }
}

}  // namespace assay::opencl
