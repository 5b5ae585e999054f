// usage: replay RESULTS
// Replays searches on the times of an exhaustive one, so that a thousand seeds meet the same
// machine. For each order, it prints how many candidates it takes to find one near the best.
#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "host/measure/statistics.hpp"
#include "host/report/saved_run.hpp"
#include "host/results/serial.hpp"
#include "host/tune/search.hpp"

namespace assay::host {
namespace {

struct Landscape {
  KnobSpace space;
  std::map<std::string, double> times_ns;  ///< By their settings, as JSON.
  double best_ns = INFINITY;

  void add(const Value& setting, double time_ns) {
    space.knobs.resize(setting.map().size());
    auto knob = space.knobs.begin();
    for (const auto& [name, value] : setting.map()) {
      knob->name = name;
      if (std::ranges::count(knob->values, value) == 0) knob->values.push_back(value);
      std::ranges::sort(knob->values, {}, &Value::real);  // So that it does not start at the best.
      ++knob;
    }
    times_ns[to_json(setting)] = time_ns;
    best_ns = std::min(best_ns, time_ns);
  }

  bool is_near_the_best(double time_ns) const { return time_ns <= 1.03 * best_ns; }
};

double tries_of(const Landscape& landscape, SearchOrder order, uint64_t seed) {
  const auto allows = [&](const Value& setting) {
    return landscape.times_ns.contains(to_json(setting));
  };
  Search search(landscape.space, allows, order, seed);
  for (int tries = 1;; ++tries) {
    const Value setting = search.next().value_or(Value());
    const double time_ns = landscape.times_ns.at(to_json(setting));
    if (landscape.is_near_the_best(time_ns)) return tries;
    search.tell(setting, time_ns);
  }
}

void replay(const std::string& results) {
  Landscape landscape;
  for (const Contest& contest : load_run(results).contests) {
    for (const Result& result : contest) {
      if (result.time) landscape.add(result.found.knobs, result.time->median);
    }
  }
  const auto is_near = [&](const auto& each) { return landscape.is_near_the_best(each.second); };
  fmt::print("replayed: {} of {} are within 3%\n",
             std::ranges::count_if(landscape.times_ns, is_near), landscape.times_ns.size());
  for (const SearchOrder order : {SearchOrder::guided, SearchOrder::random}) {
    std::vector<double> tries;
    for (uint64_t seed = 1; seed <= 1000; ++seed) tries.push_back(tries_of(landscape, order, seed));
    fmt::print("  {}: {:.1f} candidates on average; nine seeds in ten need at most {:.0f}\n",
               names_of(order).at(static_cast<size_t>(order)), mean(tries),
               quantile(sorted(tries), 0.9));
  }
}

}  // namespace
}  // namespace assay::host

int main(int count, char** arguments) {
  if (count != 2) return 2;
  assay::host::replay(arguments[1]);
}
