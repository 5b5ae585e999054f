#include "host/worker/sustained.hpp"

#include <thread>

#include <fmt/core.h>

namespace assay::host {
namespace {

using namespace std::chrono_literals;

/// Long enough that the wait at its end is lost in it.
constexpr Duration batch_length = 5ms;
/// A check leaves the device idle, so checks get one part in this many of the time.
constexpr int64_t time_per_check = 40;

}  // namespace

Sustained::Sustained(Order order) : order_(std::move(order)) {
  attempt(round_, order_.shared_status, [&] {
    const Measurand measurand = setup_.emplace(order_, round_).measurand();
    stopwatch_.emplace(order_.device, measurand.operation, TimerChoice{}, /*sync_after_op=*/false,
                       measurand.restore);
    stopwatch_->time(1);
    round_.details.set("checksum", fmt::format("{:016x}", setup_->verifier().checksum()));
    check();
    round_.method = {.strategy = "load",
                     .timer = wall_timer,
                     .cache = Cache::warm,
                     .sync_after_op = false,
                     .threads = Facts(order_.device.facts()).threads()};
  });
  accounted_ = Clock::now();
}

Slice Sustained::run(Duration length, double intensity) {
  Slice slice;
  const auto start = accounted_;
  const auto end = Clock::now() + length;
  attempt(round_, order_.shared_status, [&] {
    for (auto now = Clock::now(); now < end; now = accounted_) {
      const Duration busy_before = slice.busy;
      if (const Duration rest = pacer_.rest(intensity, end - now);
          has_unchecked_ && now >= next_check_) {
        check();
      } else if (rest.count() > 0) {
        order_.shared_status.begin_step("resting", rest);
        std::this_thread::sleep_for(rest);
      } else {
        work(slice);
      }
      const auto before = std::exchange(accounted_, Clock::now());
      pacer_.note(accounted_ - before, slice.busy - busy_before, intensity);
    }
  });
  slice.elapsed = accounted_ - start;
  slice.checks = round_.validation.checks.value_or(0);
  if (round_.status == Status::skipped) round_.status = Status::failed;  // It has run before.
  if (round_.status != Status::ok) slice.ending = round_;
  return slice;
}

void Sustained::work(Slice& slice) {
  order_.shared_status.begin_step("running under load");
  const Timing timing = stopwatch_.value().time(batch_);
  slice.busy += from_ns(timing.time_ns * static_cast<double>(batch_));
  slice.operations += batch_;
  has_unchecked_ = true;
  if (timing.cost < batch_length) batch_ *= 2;
  if (timing.cost > 4 * batch_length && batch_ > 1) batch_ /= 2;
}

TimeClaim Sustained::time_briefly() {
  const Timer timer = [this](uint64_t operations) {
    order_.shared_status.begin_step("confirming the time");
    return stopwatch_.value().time(operations);
  };
  return {timer(batch_).time_ns, timer};
}

void Sustained::check() {
  const auto start = Clock::now();
  Verifier& verifier = setup_.value().verifier();
  verifier.between_timings();
  round_.validation = verifier.validation();
  has_unchecked_ = false;
  next_check_ = Clock::now() + std::max<Duration>(time_per_check * (Clock::now() - start), 100ms);
}

const Round& Sustained::finish() {
  attempt(round_, order_.shared_status, [&] {
    if (has_unchecked_) check();
    Verifier& verifier = setup_.value().verifier();
    verifier.after_timing({.claim = time_briefly(),
                           .measure_again = [&] { return time_briefly(); },
                           .for_repeats = {}});
    round_.validation = verifier.validation();
  });
  if (round_.status == Status::skipped) round_.status = Status::failed;
  return round_;
}

}  // namespace assay::host
