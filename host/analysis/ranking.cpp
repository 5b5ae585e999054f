#include "host/analysis/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_map>

#include "host/analysis/standings.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

double score(const Result& result, RankBy by) {
  if (!result.time) return INFINITY;
  if (result.about.objective == Objective::energy) return cost_of(result);
  switch (by) {
    case RankBy::min: return result.time->min;
    case RankBy::mean: return result.time->mean;
    default: return result.time->median;
  }
}

void name_winner(Contest& contest) {
  const Result& winner = contest.front();
  if (!winner.time) return;
  for (Result& result : contest) {
    result.winner = winner.about.id;
    for (const std::string rate : {"gflops", "gbps"}) {
      const Value fastest = winner.found.metrics[rate];
      if (result.time && !fastest.is_null()) result.found.metrics.set("fastest_" + rate, fastest);
    }
  }
}

void order(Contest& contest) {
  const auto is_bystander = [](const Result& each) {
    return each.found.declined && !each.about.is_named;
  };
  if (!std::all_of(contest.begin(), contest.end(), is_bystander))
    std::erase_if(contest, is_bystander);

  std::ranges::sort(contest, {}, [](const Result& each) { return each.about.index; });
  for (size_t index = 0; index < contest.size(); ++index) contest[index].solution_index = index;
  const RankBy by = contest.front().about.rank_by;
  std::ranges::stable_sort(contest, {}, [&](const Result& each) {
    // A few lucky samples must not beat a finalist.
    return std::tuple(!each.time, each.time && each.about.stage == Stage::screened,
                      score(each, by));
  });
  name_winner(contest);
  const auto& winners_timer = contest.front().found.method.timer;
  int64_t place = 0;
  for (Result& result : contest) {
    if (!result.time) break;
    result.rank = place++;
    if (const auto& timer = result.found.method.timer; timer != winners_timer) {
      add_once(result.found.warnings, "it was timed by " + spell(to_value(timer)) +
                                          ", and the fastest by " + spell(to_value(winners_timer)) +
                                          "; set measure.timer to rank like with like");
    }
  }
}

}  // namespace

std::vector<Contest> rank(std::vector<Result> results, const RunHeader& run) {
  std::vector<Contest> contests;
  std::unordered_map<std::string, size_t> places;
  for (Result& result : results) {
    const size_t place = places.emplace(result.about.contest(), contests.size()).first->second;
    if (place == contests.size()) contests.emplace_back();
    contests[place].push_back(std::move(result));
  }
  for (Contest& contest : contests) {
    order(contest);
    add_standings(contest, run);
  }
  return contests;
}

}  // namespace assay::host
