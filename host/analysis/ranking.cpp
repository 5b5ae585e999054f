#include "host/analysis/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

double score(const Result& result, RankBy by) {
  if (!result.time) return INFINITY;
  switch (by) {
    case RankBy::min: return result.time->min;
    case RankBy::mean: return result.time->mean;
    default: return result.time->median;
  }
}

void order(Contest& contest) {
  const auto is_bystander = [](const Result& each) {
    return each.found.declined && !each.about.is_named;
  };
  if (!std::all_of(contest.begin(), contest.end(), is_bystander))
    std::erase_if(contest, is_bystander);

  const RankBy by = contest.front().about.rank_by;
  std::sort(contest.begin(), contest.end(), [&](const Result& one, const Result& other) {
    return std::pair(score(one, by), one.about.index) <
           std::pair(score(other, by), other.about.index);
  });
  const Value& winners_timer = contest.front().found.method["timer"];
  int64_t place = 0;
  for (Result& result : contest) {
    if (!result.time) break;
    result.rank = place++;
    if (const Value& timer = result.found.method["timer"]; timer != winners_timer) {
      result.found.warnings.push_back("it was timed by " + spell(timer) + ", and the fastest by " +
                                      spell(winners_timer) +
                                      "; set measure.timer to rank like with like");
    }
  }
}

}  // namespace

std::vector<Contest> rank(std::vector<Result> results) {
  std::vector<Contest> contests;
  std::unordered_map<std::string, size_t> places;
  for (Result& result : results) {
    const size_t place = places.emplace(result.about.contest(), contests.size()).first->second;
    if (place == contests.size()) contests.emplace_back();
    contests[place].push_back(std::move(result));
  }
  for (Contest& contest : contests) order(contest);
  return contests;
}

}  // namespace assay::host
