#include "host/worker/measurement.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <assay/abilities/flush.h>

#include "common/text.hpp"
#include "host/abi/schema.hpp"
#include "host/measure/sampling.hpp"
#include "host/measure/statistics.hpp"
#include "host/measure/wall_check.hpp"
#include "host/measure/warmup.hpp"
#include "host/results/cached_writes.hpp"
#include "host/system/log.hpp"
#include "host/system/record.hpp"
#include "host/verify/lockstep.hpp"
#include "host/worker/stopwatch.hpp"

namespace assay::host {
namespace {

/// The flush to run before each operation, if the cache is to be cold.
std::optional<assay_flush> flush_for(const OpenDevice& device, std::optional<Cache> wanted) {
  const auto flush = ability_of<assay_flush>(device.backend(), ASSAY_FLUSH);
  if (wanted == Cache::cold && !flush) {
    throw Unsupported(std::string(device.backend().name) +
                      " cannot empty its caches; use cache: warm");
  }
  const Cache usual = Facts(device.facts()).is_gpu() ? Cache::cold : Cache::warm;
  return wanted.value_or(usual) == Cache::cold ? flush : std::nullopt;
}

/// What runs before each operation, untimed.
std::function<void()> preparation(const Measurand& measurand,
                                  const std::optional<assay_flush>& flush) {
  if (!flush) return measurand.restore;
  return [measurand, flush = flush->flush] {
    if (measurand.restore) measurand.restore();
    call(flush, measurand.device.handle());
  };
}

void log_samples(const std::vector<double>& times_ns) {
  for (size_t index = 0; index < times_ns.size(); ++index) {
    log(LogLevel::debug, fmt::format("sample {}: {}", index, time_text(times_ns[index])));
  }
}

/// A collective's first operation after a barrier overlaps with no other, and the ranks leave the
/// barrier a little apart. A sample hides both if it is long and has many operations; but a slow
/// operation gets few. It must be so twice running, as an interruption also makes a sample long.
uint64_t batch_for_ranks(const Timer& timer, Estimate operation) {
  constexpr double shortest_ns = 5e6;
  constexpr double longest_ns = 2e8;
  constexpr double many = 20;
  double batch = std::clamp(std::floor(longest_ns / operation.time_ns), 1.0, many);
  for (int long_ones = 0; long_ones < 2 && operation.time_ns < shortest_ns / 2;) {
    const double lack = shortest_ns / (timer(static_cast<uint64_t>(batch)).time_ns * batch);
    long_ones = lack > 1 ? 0 : long_ones + 1;
    if (lack > 1) batch = std::ceil(batch * std::min(1.2 * lack, 16.0));
  }
  return static_cast<uint64_t>(batch);
}

void measure_with(Stopwatch& stopwatch, const Measurand& measurand, const Method& method,
                  SharedStatus& shared_status, Round& round) {
  const Duration untimed_run = measurand.untimed_run;
  const char* step = "warming up";
  double cost_ns = to_ns(untimed_run);
  const auto time_by = [&](Stopwatch& watch, uint64_t operations) {
    // The time limit is for one operation, so allow for the others, at half their usual speed.
    shared_status.begin_step(step, from_ns(2 * cost_ns * static_cast<double>(operations - 1)));
    const Timing timing = watch.time(operations);
    cost_ns = to_ns(timing.cost) / static_cast<double>(operations);
    return timing;
  };
  int64_t unconfirmed = 0;  // Calls that do not confirm their time, less those that do.
  const Timer timer = [&](uint64_t operations) {
    const Timing timing = time_by(stopwatch, operations);
    require_within_call(timing, operations, stopwatch.resolution_ns());
    unconfirmed += fills_call(timing, operations) ? -1 : 1;
    return timing;
  };

  shared_status.clear_samples();
  round.method.timer = stopwatch.name();
  WarmedUp warmed = warm_up(method.warmup, timer);
  round.warmup_iterations = warmed.operations;
  if (!method.warmup.discard) round.warmup_ns = std::move(warmed.times_ns);

  // A first run is too cold to say how short an operation is, and three more of a short one cost
  // nothing.
  if (!warmed.estimate && !method.batch && untimed_run < std::chrono::milliseconds(20)) {
    warmed = warm_up({.automatic = false, .iterations = 3, .min_time = {}}, timer);
  }
  const Estimate estimate = warmed.estimate.value_or(Estimate{cost_ns, cost_ns});
  const uint64_t batch =
      is_rank() && !method.batch && !measurand.restore && round.method.cache == Cache::warm
          ? batch_for_ranks(timer, estimate)
          : method.batch.value_or(choose_batch(method.stop, estimate, stopwatch.resolution_ns()));
  round.method.batch = batch;

  step = "measuring";
  unconfirmed = 0;
  const auto start = agreed_now();
  Samples samples = take_samples(method.stop, batch, timer, [&](uint64_t, double time_ns, auto) {
    shared_status.add_sample(time_ns);
    measurand.after_sample(from_ns(cost_ns * static_cast<double>(batch)));
  });
  const auto end = samples.failure ? Clock::now() : agreed_now();  // The other ranks are not here.
  round.timed =
      TimedSpan{start.time_since_epoch(), end.time_since_epoch(), batch * samples.times_ns.size()};
  round.samples_ns = std::move(samples.times_ns);
  round.converged = samples.converged;
  if (logs(LogLevel::debug)) log_samples(round.samples_ns);
  if (samples.failure) throw_for(samples.failure->status(), samples.failure->what());
  if (median(round.samples_ns) <= 0) {
    throw Unsupported("it gave times of zero");
  }
  if (!stopwatch.is_wall() && unconfirmed >= 0) {
    step = "checking the timer";
    Stopwatch wall = stopwatch.by_wall();
    Stopwatch unprepared(measurand.device, measurand.operation, {}, /*sync_after_op=*/false, {});
    WallCheck check{timer, [&](uint64_t count) { return time_by(wall, count); }, {}};
    if (!measurand.restore)
      check.in_batch = [&](uint64_t count) { return time_by(unprepared, count); };
    require_wall_agrees(median(round.samples_ns), stopwatch.resolution_ns(), check);
  }
  round.metrics.set("enqueue_ns", median(samples.enqueue_ns));
}

}  // namespace

void measure(const Measurand& measurand, const Method& method, SharedStatus& shared_status,
             Round& round) {
  const OpenDevice& device = measurand.device;
  const auto flush = flush_for(device, method.cache);
  round.method = {.strategy = name_of(method.stop.strategy),
                  .cache = flush ? Cache::cold : Cache::warm,
                  .sync_after_op = method.sync_after_op,
                  .threads = Facts(device.facts()).threads()};

  const uint64_t cached = flush && round.work ? cached_write_bytes(*round.work, device.facts()) : 0;
  if (cached > 0) round.metrics.set(cached_writes_metric, cached);

  const auto timers = timers_for(device.backend(), method.timer);
  for (const TimerChoice& timer : timers) {
    Stopwatch stopwatch(device, measurand.operation, timer, method.sync_after_op,
                        preparation(measurand, flush));
    try {
      return measure_with(stopwatch, measurand, method, shared_status, round);
    } catch (const Error& error) {
      const bool by_design = error.status() == ASSAY_INVALID;
      if (!by_design && error.status() != ASSAY_UNSUPPORTED) throw;
      shared_status.clear_samples();
      round.samples_ns.clear();
      round.warmup_ns.reset();
      const std::string cause =
          "the timer " + stopwatch.name() + " cannot time it: " + error.what();
      if (&timer == &timers.back()) throw Unsupported(cause);
      if (!by_design) add_once(round.warnings, cause + "; a less exact timer was used");
      device.sync();
    }
  }
}

TimeClaim claim_of(const Measurand& measurand, const Method& method, SharedStatus& shared_status,
                   const Round& round) {
  const OpenDevice& device = measurand.device;
  Stopwatch sampled(device, measurand.operation,
                    timers_for(device.backend(), round.method.timer).front(), method.sync_after_op,
                    preparation(measurand, flush_for(device, method.cache)));
  const auto timer_of = [&](Stopwatch stopwatch) -> Timer {
    return [stopwatch = std::move(stopwatch), &shared_status](uint64_t operations) mutable {
      shared_status.begin_step("confirming the time");
      return stopwatch.time(operations);
    };
  };
  shared_status.begin_step("confirming the time");
  if (!sampled.rehearses()) return {median(round.samples_ns), timer_of(sampled)};

  // Such a timer never times the first operation on new inputs, which is the one that a kept answer
  // cannot serve. The wall clock can, and the samples have been held against it already.
  const Timer wall = timer_of(sampled.by_wall());
  std::array<double, 5> times_ns{};
  for (double& time_ns : times_ns) time_ns = wall(1).time_ns;
  return {median(times_ns), wall};
}

Value count(const Measurand& measurand, const Method& method, Words names, Words& warnings) {
  const OpenDevice& device = measurand.device;
  Stopwatch stopwatch(device, measurand.operation, {}, true,
                      preparation(measurand, flush_for(device, method.cache)));
  stopwatch.time(1);
  const auto counters = ability_of<assay_counters>(device.backend(), ASSAY_COUNTERS);
  if (!counters) {
    warnings.push_back(std::string("no counters: the backend ") + device.backend().name +
                       " has none");
    return {};
  }
  if (names.empty()) names = names_of_each(copy_schema(counters->usual));
  // Enough operations to fill 10 ms, so that starting and stopping the counters is lost in them.
  const auto spans = std::clamp<int64_t>(
      std::chrono::milliseconds(10) / std::max(measurand.untimed_run, Duration(1)), 1, 100);
  try {
    return stopwatch.count(*counters, names, static_cast<uint64_t>(spans));
  } catch (const Error& error) {
    if (status_for(error.status()) != Status::skipped) throw;
    warnings.push_back(std::string("no counters: ") + error.what());
    return {};
  }
}

}  // namespace assay::host
