#include "host/analysis/speedup.hpp"

#include <unordered_map>

#include "host/analysis/judging.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

void compare(Result& result, const Result& baseline) {
  Words& warnings = result.found.warnings;
  if (result.about.params != baseline.about.params) {
    warnings.push_back("no speed-up: the baseline's problem is another, " + baseline.about.problem +
                       "; give sizes that do not depend on the device");
    return;
  }
  const auto warn_unless_same = [&](const std::string& key, const auto& ours, const auto& theirs) {
    if (ours == theirs) return;
    warnings.push_back("its " + key + " is " + spell(to_value(ours)) + ", and the baseline's is " +
                       spell(to_value(theirs)) + "; set measure." + key +
                       " to compare like with like");
  };
  warn_unless_same("timer", result.found.method.timer, baseline.found.method.timer);
  warn_unless_same("cache", result.found.method.cache, baseline.found.method.cache);

  const Judgement judgement = judge_in_turns(result.round_medians_ns, baseline.round_medians_ns, 0);
  result.found.metrics.set("speedup", judgement.ratio.value_or(1));
  if (const auto& interval = judgement.interval; interval && &result != &baseline) {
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
