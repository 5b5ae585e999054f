#include "host/explain/bottleneck.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "common/rates.hpp"
#include "common/text.hpp"
#include "host/abi/facts.hpp"

namespace assay::host {
namespace {

/// A case that reaches this share of a limit could not be twice as fast while it holds.
constexpr double binding_share = 0.6;

class LimitReader {
 public:
  explicit LimitReader(const CaseEvidence& evidence)
      : evidence_(evidence), result_(evidence.result.value()), facts_(evidence.facts) {}

  std::optional<LimitReading> arithmetic() const {
    return against(LimitKind::arithmetic, "arithmetic", "gflops", metric("gflops"));
  }

  /// Counters see the traffic that the kernel causes; the workload counts only what it must move.
  std::optional<LimitReading> main_memory() const {
    const auto read = metric("dram_read_bytes");
    const auto written = metric("dram_write_bytes");
    if (read && written) {
      auto reading =
          against(LimitKind::main_memory, "main memory", "gbps", (*read + *written) / time_ns());
      if (reading) reading->basis += ", by the counters";
      return reading;
    }
    if (runs_from_cache(result_)) return std::nullopt;
    return against(LimitKind::main_memory, "main memory", "gbps", metric("gbps"));
  }

  std::optional<LimitReading> cache() const {
    const auto gbps = metric("gbps");
    if (!gbps || !evidence_.streaming_gbps) return std::nullopt;
    const uint64_t bytes = result_.found.work.value().tensor_bytes;
    return LimitReading{
        LimitKind::cache, level_holding(bytes), *gbps / *evidence_.streaming_gbps,
        fmt::format("{}; a streaming kernel reaches {} on the same {}", metric_text(*gbps, "gbps"),
                    metric_text(*evidence_.streaming_gbps, "gbps"), bytes_text(bytes))};
  }

  std::optional<LimitReading> launch_cost() const {
    if (!evidence_.empty_launch_ns) return std::nullopt;
    return LimitReading{LimitKind::launch_cost, "launch cost",
                        *evidence_.empty_launch_ns / time_ns(),
                        "an empty kernel takes " + time_text(*evidence_.empty_launch_ns)};
  }

  std::optional<LimitReading> idle_units() const {
    const auto idle = [](double busy, std::string basis) {
      return LimitReading{LimitKind::idle_units, "idle units", 1 - std::min(busy, 1.0),
                          std::move(basis)};
    };
    const auto used = threads_used(result_);
    const uint64_t threads = result_.found.method.threads.value_or(1);
    if (used && threads > 1) {
      return idle(static_cast<double>(*used) / static_cast<double>(threads),
                  fmt::format("it works on {} of {} threads", *used, threads));
    }
    const auto units = facts_.compute_units();
    const std::vector<LaunchShape>& launches = evidence_.code.launches;
    if (!units || launches.empty()) return std::nullopt;
    const uint64_t blocks = std::ranges::max(launches, {}, &LaunchShape::blocks).blocks;
    return idle(static_cast<double>(blocks) / *units,
                fmt::format("its largest launch has {} for {:.0f} compute units",
                            counted(blocks, "block"), *units));
  }

 private:
  double time_ns() const { return result_.time.value().median; }
  std::optional<double> metric(const std::string& name) const {
    const Value& value = result_.found.metrics[name];
    return value.is_number() ? std::optional(value.real()) : std::nullopt;
  }

  std::optional<LimitReading> against(LimitKind limit, const char* name, const std::string& unit,
                                      std::optional<double> rate) const {
    const auto peak = metric("peak_" + unit);
    if (!rate || !peak) return std::nullopt;
    return LimitReading{limit, name, *rate / *peak,
                        metric_text(*rate, unit) + " of " + metric_text(*peak, unit)};
  }

  /// Each core has the first two levels to itself.
  std::string level_holding(uint64_t bytes) const {
    const uint64_t threads =
        threads_used(result_).value_or(result_.found.method.threads.value_or(1));
    const double cores = std::min(static_cast<double>(threads), facts_.compute_units().value_or(1));
    for (const int level : {1, 2}) {
      const double size = facts_.positive(fmt::format("l{}_bytes", level)).value_or(0);
      if (static_cast<double>(bytes) <= cores * size) return fmt::format("level {} cache", level);
    }
    return "last-level cache";
  }

  const CaseEvidence& evidence_;
  const Result& result_;
  Facts facts_;
};

/// The one with the largest share among those of some limits, or one with a share of 0.
LimitReading nearest_of(const std::vector<LimitReading>& readings,
                        std::initializer_list<LimitKind> limits) {
  LimitReading nearest;
  for (const LimitReading& each : readings) {
    if (std::ranges::count(limits, each.limit) > 0 && each.share > nearest.share) nearest = each;
  }
  return nearest;
}

void conclude(Bottleneck& found) {
  using enum LimitKind;
  const auto say = [&](LimitKind limit, std::string conclusion) {
    found.limit = limit;
    found.conclusion = std::move(conclusion);
  };
  if (nearest_of(found.readings, {launch_cost}).share >= binding_share) {
    return say(
        launch_cost,
        "It is bound by launch cost. Give each launch more work, or fuse it with its neighbours.");
  }
  const LimitReading rate = nearest_of(found.readings, {arithmetic, main_memory, cache});
  if (rate.share >= binding_share && rate.limit == arithmetic) {
    return say(
        arithmetic,
        "It is compute-bound. To go much faster, it needs fewer operations or a narrower type.");
  }
  const double busy = 1 - nearest_of(found.readings, {idle_units}).share;
  // The streaming kernel had only the case's threads, so the idle ones would add bandwidth.
  if (rate.share >= binding_share && rate.limit == cache && busy < binding_share) {
    return say(cache, "The busy units are bound by the bandwidth of the " + rate.name +
                          ". To go much faster, it must use the idle ones, or "
                          "move fewer bytes.");
  }
  if (rate.share >= binding_share) {
    return say(rate.limit, "It is bound by the bandwidth of the " + rate.name +
                               ". To go much faster, it must move fewer bytes.");
  }
  // The whole device's ceilings. Idle units are the limit if they cost more than the busy ones
  // lose.
  const double reached = nearest_of(found.readings, {arithmetic, main_memory}).share;
  if (busy < binding_share && busy * busy <= reached)
    return say(idle_units, "It is bound by idle units. Spread the work over more of the device.");
  found.conclusion = rate.share > 0
                         ? "It is near none of the measured limits. The nearest is the " +
                               rate.name + ", at " + share_text(rate.share) +
                               ". Latency, extra instructions and extra traffic are not told apart."
                         : "Its bottleneck is unknown, as there is no ceiling to compare it with.";
}

}  // namespace

Bottleneck find_bottleneck(const CaseEvidence& evidence) {
  const LimitReader reader(evidence);
  Bottleneck found;
  for (const auto& reading : {reader.arithmetic(), reader.cache(), reader.main_memory(),
                              reader.launch_cost(), reader.idle_units()}) {
    if (reading) found.readings.push_back(*reading);
  }
  conclude(found);
  return found;
}

std::optional<uint64_t> threads_used(const Result& result) {
  const Value& details = result.found.details;
  if (details["threading"] == "none") return 1;
  const Value& used = details["threads_used"];
  return used.is_integer() && used.real() >= 1 ? std::optional(used.count()) : std::nullopt;
}

bool runs_from_cache(const Result& result) {
  if (result.found.method.cache == Cache::cold || !result.roofline) return false;
  const Value& metrics = result.found.metrics;
  const bool outruns_memory =
      metrics.has("peak_gbps") && metrics["gbps"].otherwise(0).real() > metrics["peak_gbps"].real();
  return result.roofline->fits_in_cache.value_or(false) || outruns_memory;
}

std::string share_text(double share) {
  const double percent = 100 * share;
  if (percent > 0 && percent < 0.1) return "<0.1%";
  return percent == 0 || percent >= 10 ? fmt::format("{:.0f}%", percent)
                                       : fmt::format("{:.1f}%", percent);
}

}  // namespace assay::host
