#include "timestamps.hpp"

#include <chrono>
#include <thread>

#include <fmt/core.h>

#include "common/text.hpp"

namespace assay::wgpu {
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

Timestamps::Timestamps(Queue& queue, Memory& memory)
    : queue_(queue),
      memory_(memory),
      period_ns_(api().wgpuQueueGetTimestampPeriod(queue.handle())) {
  if (!queue.adapter().has(WGPUFeatureName_TimestampQuery)) {
    throw Unsupported("this adapter has no timestamp queries");
  }
  WGPUQuerySetDescriptor descriptor{};
  descriptor.type = WGPUQueryType_Timestamp;
  descriptor.count = 2;
  queries_.reset(api().wgpuDeviceCreateQuerySet(queue.device(), &descriptor));
  queue.check("creating timestamp queries");
  ticks_ = create_buffer(queue, 2 * sizeof(uint64_t),
                         WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
  check_rate();
}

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
    queue_.begin_span(queries_.get());
    return Reading{before, collect()[1], Clock::now()};
  };
  take();  // The first is slow, which would leave the bounds wide.
  const Reading first = take();
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  const Reading second = take();
  expect_within(between_ns(first.ticks, second.ticks), in_ns(second.before - first.after),
                in_ns(second.after - first.before));
}

void Timestamps::time(const Spans& spans, std::span<double> times_ns) {
  for (double& time_ns : times_ns) {
    spans.prepare();
    queue_.finish();  // Or the span could begin while a flush still runs.
    const Clock::time_point before = Clock::now();
    queue_.begin_span(queries_.get());
    spans.enqueue();
    const std::array<uint64_t, 2> ticks = collect();
    time_ns = between_ns(ticks[0], ticks[1]);
    expect_within(time_ns, 0, in_ns(Clock::now() - before));
  }
}

std::array<uint64_t, 2> Timestamps::collect() {
  queue_.end_span(queries_.get());
  api().wgpuCommandEncoderResolveQuerySet(queue_.encoder(), queries_.get(), 0, 2, ticks_.get(), 0);
  std::array<uint64_t, 2> ticks{};
  memory_.download(ticks_.get(), 0, std::as_writable_bytes(std::span(ticks)));
  return ticks;
}

double Timestamps::between_ns(uint64_t from_ticks, uint64_t to_ticks) const {
  return static_cast<double>(static_cast<int64_t>(to_ticks - from_ticks)) * period_ns_;
}

}  // namespace assay::wgpu
