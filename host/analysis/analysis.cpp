#include "host/analysis/analysis.hpp"

#include <unordered_map>

#include "host/analysis/expectations.hpp"
#include "host/analysis/ranking.hpp"
#include "host/analysis/roofline.hpp"
#include "host/analysis/speedup.hpp"
#include "host/analysis/summary.hpp"
#include "host/analysis/tiles.hpp"

namespace assay::host {

namespace {

/// A search and a load record a case more than once, and only the last time counts.
void keep_last_of_each(std::vector<RecordedCase>& cases) {
  std::unordered_map<std::string, uint64_t> last;
  for (const RecordedCase& each : cases) last[each.about.id] = each.about.index;
  std::erase_if(cases,
                [&](const RecordedCase& each) { return last[each.about.id] != each.about.index; });
}

std::vector<TunedProblem> with_winners(const std::vector<SearchRecord>& searches,
                                       const std::vector<Contest>& contests) {
  std::unordered_map<std::string, std::optional<std::string>> winners;
  for (const Contest& contest : contests)
    winners[contest.front().about.contest()] = contest.front().winner;
  std::vector<TunedProblem> problems;
  problems.reserve(searches.size());
  for (const SearchRecord& search : searches) problems.push_back({search, winners[search.id]});
  return problems;
}

}  // namespace

RunResults analyse(RecordedRun recorded) {
  RunHeader run = std::move(recorded.run).value_or(RunHeader{});
  keep_last_of_each(recorded.cases);
  std::vector<Result> results;
  results.reserve(recorded.cases.size());
  for (RecordedCase& each : std::exchange(recorded.cases, {}))
    results.push_back(summarise(std::move(each)));

  add_speedups(results);
  const Rooflines rooflines(run, recorded.ceilings, results);
  Words& libraries = run.libraries.emplace();
  for (Result& result : results) {
    rooflines.place(result);
    add_granularities(result, Facts(run.facts_of(result.about.device_id())));
    judge_expectations(result);
    if (const Value& library = result.found.details["library"]; library.is_text())
      add_once(libraries, library.text());
  }

  run.complete = recorded.complete;
  std::vector<Contest> contests = rank(std::move(results), run);
  if (run.tuning) run.tuning->problems = with_winners(recorded.searches, contests);
  return {std::move(run), std::move(contests)};
}

}  // namespace assay::host
