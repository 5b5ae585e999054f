#include "host/analysis/totals.hpp"

#include <algorithm>

namespace assay::host {
namespace {

/// Null if there is none, and then the part says why.
const Result* winner_for(TotalPart& part, const std::vector<Contest>& contests) {
  const auto contest = std::ranges::find_if(
      contests, [&](const Contest& each) { return each.front().about.contest() == part.id; });
  if (contest == contests.end()) {
    part.missing = "not run";
    return nullptr;
  }
  if (contest->front().time) return &contest->front();
  const auto worse = std::ranges::find_if(
      *contest, [](const Result& each) { return each.found.status != Status::skipped; });
  part.missing = name_of(worse != contest->end() ? worse->found.status : Status::skipped);
  return nullptr;
}

}  // namespace

void add_up(Total& total, const std::vector<Contest>& contests) {
  double time = 0;
  Interval interval;
  bool is_whole = true;
  bool has_interval = true;
  bool verified = true;
  for (TotalPart& part : total.parts) {
    const Result* winner = winner_for(part, contests);
    is_whole = is_whole && winner != nullptr;
    if (winner == nullptr) continue;
    const TimeSummary& own = *winner->time;
    const auto times = static_cast<double>(part.times);
    part.winner = winner->about.id;
    part.solution = winner->about.solution;
    part.time_ns = times * own.median;
    time += *part.time_ns;
    has_interval = has_interval && own.ci_low && own.ci_high;
    interval.low += times * own.ci_low.value_or(0);
    interval.high += times * own.ci_high.value_or(0);
    verified = verified && winner->found.validation.verdict == CheckVerdict::passed;
  }
  if (!is_whole || !(time > 0)) return;

  for (TotalPart& part : total.parts) part.share = part.time_ns.value_or(0) / time;
  const auto rate_at = [&](double time_ns) -> std::optional<double> {
    if (!total.items || time_ns <= 0) return std::nullopt;
    return static_cast<double>(*total.items) * 1e9 / time_ns;
  };
  total.verified = verified;
  total.time_ns = time;
  total.items_per_s = rate_at(time);
  if (!has_interval) return;
  total.time_low_ns = interval.low;
  total.time_high_ns = interval.high;
  total.items_per_s_low = rate_at(interval.high);
  total.items_per_s_high = rate_at(interval.low);
}

}  // namespace assay::host
