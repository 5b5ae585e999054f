// Counters by their names, from CUPTI's metrics.
#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include <assay/host.hpp>

#include "profiling.hpp"
#include "usual_counters.hpp"

#ifdef ASSAY_HAS_RANGE_PROFILER
#include "range_profiler.hpp"
#endif

namespace assay::cuda {
namespace {

#ifdef ASSAY_HAS_RANGE_PROFILER
using Means = std::map<std::string, double>;

/// Not finite where it is undefined, as a hit rate is without accesses.
double evaluate(const Formula& formula, const Means& means, std::optional<double> time_ns) {
  double divisor = formula.under.empty() ? 1 : 0;
  for (const std::string& metric : formula.under) divisor += means.at(metric);
  if (formula.per_ns) divisor *= time_ns.value_or(NAN);
  return formula.scale * means.at(formula.over) / divisor;
}

Value count(const gpu::CountRequest& request) {
  // A range's own duration has the host's launching and waiting in it, so rates need a timer.
  std::optional<double> time_ns;
  if (std::ranges::any_of(request.names,
                          [](const auto& name) { return formulas_for(name)[0].per_ns; })) {
    time_ns = request.time_ns();
  }

  RangeProfiler profiler(request.device);
  MetricSet metrics = profiler.no_metrics();
  std::vector<std::pair<std::string, Formula>> known;
  for (const std::string& name : request.names) {
    if (const std::optional<Formula> formula = metrics.add_counter(name)) {
      known.emplace_back(name, *formula);
    } else {
      warn(
          fmt::format("{} has no counter {}; `ncu --query-metrics-mode all` lists its own, such as "
                      "lts__t_bytes.sum",
                      profiler.chip(), in_quotes(name)));
    }
  }
  Value values = Value::Map{};
  if (known.empty()) return values;

  const Image schedule = metrics.schedule();
  Means means;
  double repeats = 0;
  do {
    const std::vector<double> counted = profiler.count(metrics, schedule, request.spans);
    for (size_t at = 0; at < counted.size(); ++at) means[metrics.names()[at]] += counted[at];
    ++repeats;
  } while (profiler.spans_counted() < request.spans.count());
  for (auto& sum : means) sum.second /= repeats;
  for (const auto& [name, formula] : known) {
    const double value = evaluate(formula, means, time_ns);
    if (std::isfinite(value)) values.set(name, value);
  }
  return values;
}
#else
Value count(const gpu::CountRequest& /*request*/) {
  throw Unavailable("counters need a build with CUDA 12.6 or later");
}
#endif

}  // namespace

gpu::Counting range_counting() {
  gpu::Counting counting{.usual = {}, .count = count};
  for (const UsualCounter& each : usual_counters()) {
    Field& field = counting.usual.emplace_back(real_field(each.name, each.help));
    if (*each.unit != '\0') field.unit(each.unit);
  }
  return counting;
}

}  // namespace assay::cuda
