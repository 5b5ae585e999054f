#include "host/analysis/speedup.hpp"

#include <algorithm>
#include <unordered_map>

#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

void compare(Result& result, const Result& baseline) {
  Words& warnings = result.found.warnings;
  if (result.about.params != baseline.about.params) {
    warnings.push_back("no speed-up: the baseline's problem is another, " + baseline.about.problem +
                       "; give sizes that do not rest on the device");
    return;
  }
  for (const char* key : {"timer", "cache"}) {
    if (result.found.method[key] == baseline.found.method[key]) continue;
    warnings.push_back(std::string("its ") + key + " is " + spell(result.found.method[key]) +
                       ", and the baseline's is " + spell(baseline.found.method[key]) +
                       "; set measure." + key + " to compare like with like");
  }

  std::vector<double> ratios;
  const size_t pairs = std::min(result.round_medians_ns.size(), baseline.round_medians_ns.size());
  for (size_t round = 0; round < pairs; ++round) {
    ratios.push_back(baseline.round_medians_ns[round] / result.round_medians_ns[round]);
  }
  result.found.metrics.set("speedup", median(ratios));
  if (const auto interval = interval_over_rounds(ratios); interval && &result != &baseline) {
    result.found.metrics.set("speedup_low", interval->low);
    result.found.metrics.set("speedup_high", interval->high);
  }
}

}  // namespace

void add_speedups(std::vector<Result>& results) {
  std::unordered_map<std::string_view, const Result*> measured;
  for (const Result& result : results) {
    if (result.time) measured.emplace(result.about.id, &result);
  }
  for (Result& result : results) {
    if (!result.time || !result.about.baseline) continue;
    if (const auto baseline = measured.find(*result.about.baseline); baseline != measured.end()) {
      compare(result, *baseline->second);
    } else {
      result.found.warnings.emplace_back("no speed-up: the baseline was not measured");
    }
  }
}

}  // namespace assay::host
