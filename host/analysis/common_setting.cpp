#include "host/analysis/common_setting.hpp"

#include <cmath>
#include <map>

namespace assay::host {
namespace {

CommonSetting best_over(const std::vector<const Contest*>& contests) {
  const Case& first = contests.front()->front().about;
  CommonSetting best{first.workload, first.device_id(), first.settings};
  std::map<std::string, CommonSetting> finalists;
  for (const Contest* contest : contests) {
    for (const Result& each : *contest) {
      if (!each.time || each.about.stage != Stage::finalist) continue;
      // The rest of its id has the solution and the knobs, in one order.
      CommonSetting& finalist =
          finalists.try_emplace(each.about.id.substr(each.about.problem.size()), best)
              .first->second;
      finalist.solution = each.about.solution;
      finalist.knobs = each.found.knobs.otherwise(Value::Map{});
      finalist.problems.push_back(
          {each.about.problem, each.about.id, cost_of(each) / cost_of(contest->front())});
    }
  }
  for (auto& [name, finalist] : finalists) {
    if (finalist.problems.size() < contests.size()) continue;
    double logs = 0;
    for (const ProblemCost& each : finalist.problems) logs += std::log(each.ratio);
    finalist.ratio = std::exp(logs / static_cast<double>(contests.size()));
    if (!best.ratio || finalist.ratio < best.ratio) best = finalist;
  }
  return best;
}

}  // namespace

std::vector<CommonSetting> common_settings(const std::vector<Contest>& contests) {
  std::map<std::string, std::vector<const Contest*>> families;
  for (const Contest& contest : contests) {
    const Result& first = contest.front();
    if (first.about.stage != Stage::none) families[first.about.family()].push_back(&contest);
  }
  std::vector<CommonSetting> settings;
  settings.reserve(families.size());
  for (const auto& [name, family] : families) settings.push_back(best_over(family));
  return settings;
}

}  // namespace assay::host
