#include "timestamps.hpp"

#include <chrono>
#include <thread>

#include <fmt/core.h>

#include "common/text.hpp"

namespace assay::shaders {
namespace {

using Clock = std::chrono::steady_clock;

double in_ns(Clock::duration time) {
  return std::chrono::duration<double, std::nano>(time).count();
}

/// Throws Unsupported unless the device's time lies between what the host's clock allows.
void expect_within(double device_ns, double least_ns, double most_ns) {
  constexpr double drift = 0.02;
  if (device_ns >= least_ns * (1 - drift) && device_ns <= most_ns * (1 + drift)) return;
  throw Unsupported(fmt::format("the device's clock counted {} where the host's allows {} to {}",
                                time_text(device_ns), time_text(least_ns), time_text(most_ns)));
}

}  // namespace

/// A driver states its clock's period, and every time rests on that. So two readings are taken a
/// pause apart, each between two of the host's.
void Timestamps::check_rate() {
  struct Reading {
    Clock::time_point before;
    uint64_t ticks;
    Clock::time_point after;
  };
  const auto take = [&] {
    const Clock::time_point before = Clock::now();
    begin_span();
    return Reading{before, end_span()[1], Clock::now()};
  };
  take();  // The first is slow, which would leave the bounds wide.
  const Reading first = take();
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  const Reading second = take();
  expect_within(between_ns(first.ticks, second.ticks), in_ns(second.before - first.after),
                in_ns(second.after - first.before));
  is_rate_checked_ = true;
}

void Timestamps::time(const Spans& spans, std::span<double> times_ns) {
  if (!is_rate_checked_) check_rate();
  for (double& time_ns : times_ns) {
    spans.prepare();
    finish();  // Or the span could begin while a flush still runs.
    const Clock::time_point before = Clock::now();
    begin_span();
    spans.enqueue();
    const std::array<uint64_t, 2> ticks = end_span();
    time_ns = between_ns(ticks[0], ticks[1]);
    expect_within(time_ns, 0, in_ns(Clock::now() - before));
  }
}

double Timestamps::between_ns(uint64_t from_ticks, uint64_t to_ticks) const {
  const uint32_t unused_bits = 64 - valid_bits_;
  return static_cast<double>((to_ticks - from_ticks) << unused_bits >> unused_bits) * period_ns_;
}

}  // namespace assay::shaders
