#include "host/history/case_history.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace assay::host {
namespace {

using Runs = std::vector<HistoryRun>;

/// The runs that would have had any of their suite's cases. Each key starts with the suite.
struct WholeRuns {
  using Key = std::pair<std::string, std::string>;

  std::map<std::string, std::vector<size_t>> by_suite;
  std::map<Key, std::vector<size_t>> by_machine;
  std::map<Key, std::vector<size_t>> by_slot;
};

std::vector<PropertyChange> changes_between(const Observation& before, const Observation& after,
                                            const Runs& runs) {
  std::vector<PropertyChange> changes;
  Words named;
  const auto add = [&](const Properties& one, const Properties& other) {
    for (const auto& [name, value] : other) {
      // One that a side lacks is unknown: a failure, or an older release, records less.
      const std::string old = property_of(one, name);
      if (!old.empty() && old != value && add_once(named, name))
        changes.push_back({name, old, value});
    }
  };
  add(*before.of_case, *after.of_case);
  add(*before.of_device, *after.of_device);
  add(*runs[before.run].properties, *runs[after.run].properties);
  return changes;
}

void add_trend(CaseHistory& history, const Series& timed, const Runs& runs, double threshold,
               double risk) {
  std::vector<double> references_ns;
  for (const Observation& each : timed) {
    history.runs.push_back(each.run);
    history.times_ns.push_back(each.time_ns);
    references_ns.push_back(each.threads == timed.back().threads ? each.reference_ns : 0);
  }
  TrendJudgement found = judge_trend(history.times_ns, references_ns, threshold, risk);
  history.verdict = found.trend;
  history.message = found.message;
  history.time_ns = timed.back().time_ns;
  if (!found.fit) return;

  history.adjusted_ns = std::move(found.adjusted_ns);
  for (const double level : found.fit->levels) history.levels_ns.push_back(std::exp(level));
  history.ratio = history.levels_ns.back() / history.levels_ns.front();
  history.drift = found.drift;
  history.noise = std::expm1(found.fit->noise);
  history.resolution = std::expm1(found.fit->resolution);
  for (const auto& [change, holds, machine_ratio] : found.steps) {
    const Observation& before = timed[change.earliest - 1];
    const Observation& after = timed[change.latest];
    history.steps.push_back({timed[change.at].run, before.run, after.run, std::exp(change.size()),
                             std::exp(change.before), std::exp(change.after), holds, machine_ratio,
                             changes_between(before, after, runs)});
  }
}

void mark_broken(CaseHistory& history, const Series& series, const Runs& runs) {
  history.verdict = Trend::broken;
  history.message = join({name_of(series.back().status), *series.back().message}, ": ");
  history.time_ns = history.ratio = std::nullopt;
  size_t first = series.size();
  while (first > 0 && series[first - 1].time_ns == 0) --first;
  if (first == 0) return;
  history.steps.push_back({.run = series[first].run,
                           .last_before = series[first - 1].run,
                           .first_after = series[first].run,
                           .changes = changes_between(series[first - 1], series[first], runs)});
}

/// A case that only some runs have, such as a weekly one, is missing once it is overdue.
bool is_missing(const Series& series, const std::vector<size_t>& whole_runs) {
  const auto count_between = [&](size_t one, size_t other) {
    return std::ranges::lower_bound(whole_runs, other) - std::ranges::upper_bound(whole_runs, one);
  };
  ptrdiff_t longest_gap = 0;
  for (size_t at = 1; at < series.size(); ++at)
    longest_gap = std::max(longest_gap, count_between(series[at - 1].run, series[at].run));
  return count_between(series.back().run, SIZE_MAX) > longest_gap;
}

/// Whether the suite went on elsewhere for over twice as long as the case has ever paused.
bool is_overdue(const Series& series, const std::vector<size_t>& whole_runs, const Runs& runs) {
  std::time_t longest_pause = 0;
  for (size_t at = 1; at < series.size(); ++at) {
    longest_pause =
        std::max(longest_pause, runs[series[at].run].seconds - runs[series[at - 1].run].seconds);
  }
  return !whole_runs.empty() &&
         runs[whole_runs.back()].seconds - runs[series.back().run].seconds > 2 * longest_pause;
}

/// Empty if it is not missing.
std::string why_missing(const Series& series, Trend verdict, WholeRuns& whole, const Runs& runs) {
  const HistoryRun& last = runs[series.back().run];
  if (is_missing(series, whole.by_slot[{last.suite, *series.back().slot}]))
    return "newer runs lack it or skipped it";
  // A run of the other devices alone must not hide a fault of this one.
  if (verdict != Trend::steady && verdict != Trend::faster) return "";
  if (is_missing(series, whole.by_machine[{last.suite, last.machine}]))
    return "newer runs of its machine lack its device";
  return is_overdue(series, whole.by_suite[last.suite], runs) ? "only other machines have run since"
                                                              : "";
}

}  // namespace

std::vector<CaseHistory> case_histories(const RunSeries& all, double threshold) {
  WholeRuns whole;
  for (size_t index = 0; index < all.runs.size(); ++index) {
    const HistoryRun& run = all.runs[index];
    if (!run.complete || run.is_filtered) continue;
    whole.by_suite[run.suite].push_back(index);
    whole.by_machine[{run.suite, run.machine}].push_back(index);
    for (const std::string& slot : run.slots) whole.by_slot[{run.suite, slot}].push_back(index);
  }

  std::vector<CaseHistory> histories;
  for (const Series& series : all.series) {
    const Observation& newest = series.back();
    const HistoryRun& run = all.runs[newest.run];
    CaseHistory history{*newest.id, run.suite, run.machine, property_of(*newest.of_device, "name"),
                        property_of(*newest.of_device, "uuid")};
    Series timed;
    for (const Observation& each : series)
      each.time_ns > 0 ? timed.push_back(each) : history.failed_runs.push_back(each.run);
    if (!timed.empty())
      add_trend(history, timed, all.runs, threshold, risk_for_each(all.series.size()));
    if (newest.time_ns == 0) mark_broken(history, series, all.runs);
    if (newest.status == Status::missed) {
      if (!history.message.empty()) history.message += "; ";
      history.message.append("its newest run missed `expect`: ").append(*newest.message);
    }
    if (std::string why = why_missing(series, history.verdict, whole, all.runs); !why.empty()) {
      history.message = join(
          {why.append("; it was"), name_of(history.verdict), "in its last run,", run.path}, " ");
      history.verdict = Trend::missing;
    }
    histories.push_back(std::move(history));
  }
  return histories;
}

}  // namespace assay::host
