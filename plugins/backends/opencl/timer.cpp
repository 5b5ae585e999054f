#include "timer.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <assay/solution.h>

namespace assay::opencl {
namespace {

/// Holds the queue behind a user event. An operation that waits for the queue would then wait for
/// ever, so a thread opens a gate that it finds closed at two looks in a row.
class Gate {
 public:
  explicit Gate(cl_context context) : context_(context), watcher_([this] { watch(); }) {}
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() {
    {
      const std::lock_guard lock(mutex_);
      release();
      ending_ = true;
    }
    ended_.notify_one();
    watcher_.join();
  }

  /// The event to wait behind. It lives until the next call.
  cl_event close() {
    const std::lock_guard lock(mutex_);
    event_.reset(create("make an event", api().clCreateUserEvent, context_));
    state_ = State::closed;
    return event_.get();
  }

  /// False if it had to be opened already.
  bool open() {
    const std::lock_guard lock(mutex_);
    return release();
  }

 private:
  enum class State { open, closed, seen_closed };

  bool release() {
    if (std::exchange(state_, State::open) == State::open) return false;
    api().clSetUserEventStatus(event_.get(), CL_COMPLETE);
    return true;
  }

  void watch() {
    std::unique_lock lock(mutex_);
    while (!ended_.wait_for(lock, std::chrono::seconds(1), [this] { return ending_; })) {
      if (state_ == State::seen_closed) release();
      if (state_ == State::closed) state_ = State::seen_closed;
    }
  }

  cl_context context_;
  std::mutex mutex_;
  std::condition_variable ended_;
  OwnedEvent event_;
  State state_ = State::open;
  bool ending_ = false;
  std::thread watcher_;
};

OwnedEvent mark(const Session& session, cl_event after) {
  cl_event marker = nullptr;
  check(api().clEnqueueMarkerWithWaitList(session.queue.get(), after != nullptr ? 1 : 0,
                                          after != nullptr ? &after : nullptr, &marker),
        "enqueue a marker");
  return OwnedEvent(marker);
}

/// 0 if the driver does not know.
cl_ulong end_ns(const OwnedEvent& marker) {
  return find_info<cl_ulong>(api().clGetEventProfilingInfo, marker.get(), CL_PROFILING_COMMAND_END)
      .value_or(0);
}

}  // namespace

void time_with_events(const Session& session, const Spans& spans, std::span<double> times_ns) {
  const bool gated = (spans.operation_flags() & ASSAY_OPERATION_SYNCHRONISES) == 0;
  Gate gate(session.context.get());
  for (double& time_ns : times_ns) {
    spans.prepare();
    // A marker that waits may take its time before the wait, so the one that counts comes second.
    if (gated) mark(session, gate.close());
    const OwnedEvent start = mark(session, nullptr);
    spans.enqueue();
    const OwnedEvent stop = mark(session, nullptr);
    const bool held = !gated || gate.open();
    cl_event last = stop.get();
    check(api().clWaitForEvents(1, &last), "finish the timed operation");
    if (!held) {
      throw Unsupported("the operation waited for the OpenCL queue while the timer held it");
    }
    const cl_ulong start_ns = end_ns(start);
    const cl_ulong stop_ns = end_ns(stop);
    if (start_ns == 0 || stop_ns <= start_ns) {
      throw Unsupported("this OpenCL driver gives its markers no usable times");
    }
    time_ns = static_cast<double>(stop_ns - start_ns);
  }
}

}  // namespace assay::opencl
