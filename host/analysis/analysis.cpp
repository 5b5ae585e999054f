#include "host/analysis/analysis.hpp"

#include <unordered_map>

#include "host/analysis/common_setting.hpp"
#include "host/analysis/expectations.hpp"
#include "host/analysis/knob_effects.hpp"
#include "host/analysis/ranking.hpp"
#include "host/analysis/roofline.hpp"
#include "host/analysis/shares.hpp"
#include "host/analysis/speedup.hpp"
#include "host/analysis/summary.hpp"
#include "host/analysis/tiles.hpp"
#include "host/analysis/totals.hpp"

namespace assay::host {

namespace {

/// A search and a load record a case more than once, and only the last time counts.
void keep_last_of_each(std::vector<RecordedCase>& cases) {
  std::unordered_map<std::string, uint64_t> last;
  for (const RecordedCase& each : cases) last[each.about.id] = each.about.index;
  std::erase_if(cases,
                [&](const RecordedCase& each) { return last[each.about.id] != each.about.index; });
}

/// By a candidate's id: its place in the screening of its problem, from 1.
std::unordered_map<std::string, uint64_t> number_tries(const std::vector<RecordedCase>& cases) {
  std::unordered_map<std::string, uint64_t> counts;
  std::unordered_map<std::string, uint64_t> tries;
  for (const RecordedCase& each : cases) {
    if (each.about.stage == Stage::screened) tries[each.about.id] = ++counts[each.about.contest()];
  }
  return tries;
}

std::vector<TunedProblem> tuned_problems(const std::vector<SearchRecord>& searches,
                                         const std::vector<Contest>& contests) {
  std::unordered_map<std::string, const Contest*> by_id;
  for (const Contest& contest : contests) by_id[contest.front().about.contest()] = &contest;
  std::vector<TunedProblem> problems;
  problems.reserve(searches.size());
  for (const SearchRecord& search : searches) {
    TunedProblem& problem = problems.emplace_back(TunedProblem{search, {}});
    const Contest* contest = by_id[search.id];
    if (contest == nullptr) continue;
    problem.winner = contest->front().winner;
    problem.effects = knob_effects(*contest);
    if (problem.winner) problem.winner_try = contest->front().try_number;
  }
  return problems;
}

}  // namespace

RunResults analyse(RecordedRun recorded) {
  RunHeader run = std::move(recorded.run).value_or(RunHeader{});
  const auto tries = number_tries(recorded.cases);
  keep_last_of_each(recorded.cases);
  std::vector<Result> results;
  results.reserve(recorded.cases.size());
  for (RecordedCase& each : std::exchange(recorded.cases, {}))
    results.push_back(summarise(std::move(each)));

  add_speedups(results);
  const Rooflines rooflines(run, recorded.ceilings, results);
  Words& libraries = run.libraries.emplace();
  for (Result& result : results) {
    if (const auto found = tries.find(result.about.id); found != tries.end())
      result.try_number = found->second;
    rooflines.place(result);
    add_granularities(result, Facts(run.facts_of(result.about.device_id())));
    judge_expectations(result);
    if (const Value& library = result.found.details["library"]; library.is_text())
      add_once(libraries, library.text());
  }

  run.complete = recorded.complete;
  std::vector<Contest> contests = rank(std::move(results), run);
  for (Total& total : run.totals) add_up(total, contests);
  run.shares = shares_of(contests);
  if (run.tuning) run.tuning->problems = tuned_problems(recorded.searches, contests);
  if (run.tuning && run.tuning->across && run.complete)
    run.tuning->common = common_settings(contests);
  return {std::move(run), std::move(contests)};
}

}  // namespace assay::host
