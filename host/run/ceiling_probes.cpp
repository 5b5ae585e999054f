#include "host/run/ceiling_probes.hpp"

#include "common/files.hpp"
#include "host/analysis/summary.hpp"
#include "host/run/cache_search.hpp"
#include "host/run/supervisor.hpp"
#include "host/suite/benchmark_reader.hpp"
#include "host/system/log.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

/// The catalogue's entry for `fact`, with `bytes` in the place of the word BYTES.
std::optional<Benchmark> read_probe(const PlannedCase& on, const std::string& fact, uint64_t bytes,
                                    const Inventory& inventory) {
  const Node::Member* entry = inventory.catalogue.probes->find(fact);
  if (entry == nullptr) return std::nullopt;
  Diagnostics diagnostics;
  uint64_t cases = 0;
  Benchmark probe = read_benchmark(Reader(diagnostics), *entry->value, cases);
  for (Grid& grid : probe.params) {
    for (Axis& axis : grid) {
      for (LocatedText& value : axis.values) {
        constexpr std::string_view blank = "BYTES";
        if (const size_t at = value.text.find(blank); at != std::string::npos)
          value.text.replace(at, blank.size(), std::to_string(bytes));
      }
    }
  }
  Settings& settings = probe.settings;
  settings.backends = {{on.about.backend, entry->value->at}};
  settings.devices = {on.about.device.value_or(0)};
  settings.threads = {on.threads};
  settings.rounds = 1;
  settings.timeout = 10s;  // Nobody asked for it, so a simulated device must not cost minutes.
  settings.method.warmup = {.automatic = false, .iterations = 1, .min_time = 10ms};
  settings.method.stop = {
      .strategy = Strategy::fixed, .iterations = 5, .min_time = 50ms, .max_time = 1s};
  return probe;
}

Plan plan_probe(const Suite& suite, const Inventory& inventory) {
  try {
    Diagnostics diagnostics;
    Plan plan = make_plan(suite, {}, inventory, diagnostics);
    diagnostics.require_none();
    return plan;
  } catch (const InputError& error) {  // The probe's plugin is not installed, or is another's.
    log(LogLevel::verbose, error.what());
    return {};
  }
}

/// The results that have a time.
std::vector<Result> run_probe(Benchmark probe, const Inventory& inventory) {
  Suite suite;
  suite.benchmarks.push_back(std::move(probe));
  std::vector<Result> results;
  run_plan(plan_probe(suite, inventory), [&](const PlannedCase& planned, const Round& round) {
    if (Result result = summarise({planned.about, {round}}); result.time && result.found.work)
      results.push_back(std::move(result));
    if (is_fault(round.status)) {
      log(LogLevel::terse, "warning: the probe " + planned.about.id + ": " + name_of(round.status) +
                               ": " + round.message);
    }
  });
  return results;
}

}  // namespace

std::string probe_stamp(const PlannedCase& on, const std::string& fact,
                        const Inventory& inventory) {
  const auto probe = read_probe(on, fact, 0, inventory);
  if (!probe) return "";
  Words parts{probe->workload.text};
  for (const Grid& grid : probe->params) {
    for (const Axis& axis : grid) {
      for (const LocatedText& value : axis.values)
        parts.push_back(axis.name.text + "=" + value.text);
    }
  }
  for (const SolutionOffer* solution :
       inventory.registry.solutions_for(probe->workload.text, *on.backend)) {
    if (!contains(inventory.catalogue.on_request, solution->name))
      parts.push_back(file_stamp(solution->table.file));
  }
  return join(parts, " ");
}

std::optional<MeasuredCeiling> probe_ceiling(const PlannedCase& on, const std::string& fact,
                                             const CacheSize& cache, const Inventory& inventory) {
  const uint64_t bytes = std::max<uint64_t>((cache.flattering_bytes() + 1) / 3 * 4, 32 << 20);
  auto probe = read_probe(on, fact, bytes >> 20U << 20U, inventory);
  if (!probe) return std::nullopt;
  std::optional<MeasuredCeiling> best;
  for (const Result& result : run_probe(std::move(*probe), inventory)) {
    auto ceiling = ceiling_measured_by(result, cache);
    if (!ceiling || ceiling->fact != fact) continue;
    ceiling->rate *= result.time->median / result.time->min;  // Other work only slows a sample.
    if (!best || ceiling->rate > best->rate) best = std::move(ceiling);
  }
  return best;
}

std::optional<MeasuredCeiling> probe_cache(const PlannedCase& on, const Inventory& inventory) {
  std::optional<MeasuredCeiling> found;
  const auto best_gbps = [&](uint64_t bytes, Cache state) {
    double best = 0;
    auto probe = read_probe(on, cache_fact, bytes, inventory);
    if (!probe) return best;
    probe->settings.verify = false;  // No rate of these is shown, and checks cost most of the time.
    probe->settings.method.cache = state;
    probe->settings.method.warmup = {.automatic = false, .iterations = 3, .min_time = 0ms};
    probe->settings.method.stop.min_time = state == Cache::warm ? 15ms : 0ms;
    for (const Result& result : run_probe(std::move(*probe), inventory)) {
      best = std::max(best, result.found.work->bytes_moved() / result.time->min);
      found = {result.about.device_id(), result.found.method.threads, cache_fact, 0,
               "measured by " + result.about.workload + " at " + result.found.started};
    }
    return best;
  };
  constexpr uint64_t first_bytes = 32 << 20;
  const double cold_gbps = best_gbps(first_bytes, Cache::cold);
  if (!found) return std::nullopt;
  const uint64_t bytes =
      search_cache_size(Facts(*on.facts).cache_bytes().value(), [&](uint64_t size) {
        const double warm_gbps = best_gbps(size, Cache::warm);
        // With many threads, starting them slows a short cold pass more than a long one.
        return warm_gbps > cache_gain * cold_gbps &&
               (size <= first_bytes || warm_gbps > cache_gain * best_gbps(size, Cache::cold));
      });
  found->rate = static_cast<double>(bytes);
  return found;
}

std::optional<double> probe_launch(const PlannedCase& on, const MethodUsed& method,
                                   const Inventory& inventory) {
  auto probe = read_probe(on, "launch_ns", 0, inventory);
  if (!probe) return std::nullopt;
  probe->settings.method.timer = method.timer;
  probe->settings.method.cache = method.cache;
  probe->settings.method.sync_after_op = method.sync_after_op.value_or(true);
  std::optional<double> least;
  for (const Result& result : run_probe(std::move(*probe), inventory))
    least = std::min(least.value_or(INFINITY), result.time->median);
  return least;
}

std::optional<double> probe_streaming(const PlannedCase& on, uint64_t bytes,
                                      const Inventory& inventory) {
  auto probe = read_probe(on, "streaming_gbps", bytes, inventory);
  if (!probe) return std::nullopt;
  probe->settings.method.cache = Cache::warm;
  std::optional<double> best;
  for (const Result& result : run_probe(std::move(*probe), inventory))
    best = std::max(best.value_or(0), result.found.work->bytes_moved() / result.time->min);
  return best;
}

}  // namespace assay::host
