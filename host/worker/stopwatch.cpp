#include "host/worker/stopwatch.hpp"

#include <algorithm>
#include <cmath>

#include "common/words.hpp"
#include "host/measure/method.hpp"
#include "host/verify/lockstep.hpp"

namespace assay::host {
namespace {

/// The host's barrier lets early ranks sleep, and the solution's then lets all go at once.
void start_together(const OpenDevice& device) {
  wait_for_ranks();
  if (lockstep().barrier) lockstep().barrier();
  device.sync();
}

/// A kernel's speed can depend on where in a page its stack lies. So that samples and trials can be
/// compared, `body` runs at one such place for the process's life, however deep the caller is.
template <class Body>
[[gnu::noinline]] double at_one_stack_offset(const Body& body) {
  constexpr uintptr_t page_bytes = 4096;
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  static const uintptr_t first = here;
  const void* gap = __builtin_alloca(page_bytes - (first - here) % page_bytes);
  asm volatile("" : : "r"(gap) : "memory");
  return body();
}

}  // namespace

std::vector<TimerChoice> timers_for(const assay_backend& backend,
                                    const std::optional<std::string>& name) {
  std::vector<TimerChoice> timers;
  if (const auto table = ability_of<assay_timers>(backend, ASSAY_TIMERS)) {
    for (const assay_timer* timer : listed(table->timers)) {
      if (!name || *name == timer->name) timers.emplace_back(whole(timer));
    }
  }
  if (!name || *name == wall_timer) timers.emplace_back();
  if (timers.empty()) {
    throw Unsupported(std::string(backend.name) + " has no timer " + in_quotes(name.value_or("")));
  }
  return timers;
}

Stopwatch::Stopwatch(const OpenDevice& device, ReadyOperation& operation, TimerChoice timer,
                     bool sync_after_op, std::function<void()> prepare)
    : device_(device),
      operation_(operation),
      timer_(timer),
      prepare_(std::move(prepare)),
      one_to_a_span_(prepare_ || (sync_after_op && device.has_queue())) {}

std::string Stopwatch::name() const { return timer_ ? timer_->name : wall_timer; }

double Stopwatch::resolution_ns() const {
  return timer_ ? timer_->resolution_ns : to_ns(clock_resolution());
}

Stopwatch Stopwatch::by_wall() const { return {device_, operation_, {}, one_to_a_span_, prepare_}; }

Timing Stopwatch::time(uint64_t operations) {
  const auto start = Clock::now();
  operations_in_span_ = one_to_a_span_ ? 1 : operations;
  enqueueing_ = {};
  enqueued_ = 0;
  const uint64_t spans = operations / operations_in_span_;
  const double total_ns =
      at_one_stack_offset([&] { return timer_ ? time_by_device(spans) : time_by_wall(spans); });
  // A timer may enqueue more spans than it times, or fewer.
  const auto enqueued = static_cast<double>(std::max<uint64_t>(enqueued_, 1));
  return slowest({total_ns / static_cast<double>(operations), to_ns(enqueueing_) / enqueued,
                  Clock::now() - start});
}

bool Stopwatch::rehearses() {
  if (is_wall()) return false;
  uint64_t before_span = 0;
  Stopwatch watched = *this;
  watched.prepare_ = [&] {
    before_span = watched.enqueued_;
    if (prepare_) prepare_();
  };
  watched.time(1);
  return before_span > 0;
}

void Stopwatch::enqueue_span() {
  enqueued_ += operations_in_span_;
  try {
    for (uint64_t left = operations_in_span_; left > 0; --left) operation_.enqueue();
  } catch (const Error& error) {
    throw Failed(error.what());  // It has run before, so this is no reason to skip it.
  }
}

double Stopwatch::time_by_wall(uint64_t spans) {
  Duration total{};
  for (; spans > 0; --spans) {
    if (prepare_) {
      prepare_();
      device_.sync();
    }
    if (is_rank()) start_together(device_);
    const auto start = Clock::now();
    enqueue_span();
    auto end = Clock::now();
    enqueueing_ += end - start;
    if (device_.has_queue()) {
      device_.sync();
      end = Clock::now();
    }
    total += end - start;
  }
  return to_ns(total);
}

template <class Body>
assay_status Stopwatch::relay(void* context, const Body& body) noexcept {
  Stopwatch& self = *static_cast<Stopwatch*>(context);
  try {
    body(self);
    return ASSAY_OK;
  } catch (...) {
    self.failure_ = std::current_exception();
    return ASSAY_FAILED;
  }
}

assay_spans Stopwatch::request_for(uint64_t spans) {
  const auto prepare = [](void* context) {
    return relay(context, [](Stopwatch& self) { self.prepare_(); });
  };
  const auto enqueue = [](void* context) {
    return relay(context, [](Stopwatch& self) {
      const auto start = Clock::now();
      self.enqueue_span();
      self.enqueueing_ += Clock::now() - start;
    });
  };
  return {.size = sizeof(assay_spans),
          .context = this,
          .count = spans,
          .operation_flags = operation_.flags(),
          .prepare = prepare_ ? +prepare : nullptr,
          .enqueue = enqueue};
}

void Stopwatch::check(Reply& reply, assay_status status) {
  // The operation may fail for what a timer did, such as capturing it. Then the timer refuses.
  if (status == ASSAY_UNSUPPORTED || status == ASSAY_INVALID) failure_ = nullptr;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  reply.check(status);
}

Value Stopwatch::count(const assay_counters& counters, const Words& names, uint64_t operations) {
  std::vector<const char*> list;
  for (const std::string& name : names) list.push_back(name.c_str());
  list.push_back(nullptr);
  operations_in_span_ = 1;
  const assay_spans request = request_for(operations);
  Reply reply;
  check(reply, counters.count(device_.handle(), list.data(), &request, reply.sink()));
  return reply.take();
}

double Stopwatch::time_by_device(uint64_t spans) {
  const assay_spans request = request_for(spans);
  std::vector<double> times_ns(spans, NAN);
  Reply reply;
  check(reply,
        timer_->time(timer_->data, device_.handle(), &request, times_ns.data(), reply.sink()));

  double total_ns = 0;
  for (const double time_ns : times_ns) {
    if (!std::isfinite(time_ns) || time_ns < 0) {
      throw Failed("the timer " + name() + " gave a time of " + std::to_string(time_ns) + " ns");
    }
    total_ns += time_ns;
  }
  return total_ns;
}

}  // namespace assay::host
