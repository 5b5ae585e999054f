#include "host/analysis/standings.hpp"

#include <algorithm>

#include "host/analysis/drift.hpp"
#include "host/analysis/judging.hpp"

namespace assay::host {
namespace {

/// Where its code lands in memory can move a kernel's time by this much, in every round alike.
constexpr double least_lead = 0.01;

/// Each round's value of the statistic that ranks the case.
std::vector<double> round_scores(const Result& result) {
  const RankBy by = result.about.rank_by;
  if (by == RankBy::median || result.round_samples.size() != result.round_medians_ns.size())
    return result.round_medians_ns;
  std::vector<double> scores;
  std::span<const double> rest = result.found.samples_ns;
  for (const uint64_t count : result.round_samples) {
    if (count == 0) return result.round_medians_ns;
    const auto samples = rest.first(count);
    scores.push_back(by == RankBy::min ? std::ranges::min(samples) : mean(samples));
    rest = rest.subspan(count);
  }
  return std::ranges::min(scores) > 0 ? scores : result.round_medians_ns;
}

ResultInRun in_its_run(const Result& result, const RunHeader& run) {
  for (const RunHeader& each : run.runs) {
    if (each.label == result.run) return {result, each};
  }
  return {result, run};
}

/// Of the time of `other` over that of `one`.
Judgement judge(const Result& one, const Result& other, const RunHeader& run) {
  if (one.run == other.run)
    return judge_in_turns(round_scores(one), round_scores(other), least_lead);
  return judge_separate(round_scores(one), round_scores(other), least_lead, total_risk,
                        drift_evidence(in_its_run(one, run), in_its_run(other, run)));
}

void set_ratio(Result& result, const std::string& name, const Judgement& judgement) {
  Value& metrics = result.found.metrics;
  metrics.set(name, judgement.ratio.value_or(1));
  if (!judgement.interval) return;
  metrics.set(name + "_low", judgement.interval->low);
  metrics.set(name + "_high", judgement.interval->high);
}

/// It may come from a run where it had other rivals.
void forget_standing(Result& result) {
  if (!std::exchange(result.standing, std::nullopt)) return;
  Value::Map metrics = result.found.metrics.map();
  std::erase_if(metrics, [](const auto& metric) {
    return metric.first.starts_with("vs_fastest") || metric.first.starts_with("vs_slowest");
  });
  result.found.metrics = std::move(metrics);
}

}  // namespace

void add_standings(Contest& contest, const RunHeader& run) {
  std::vector<Result*> rivals;
  for (Result& result : contest) {
    forget_standing(result);
    if (result.time && result.about.stage != Stage::screened) rivals.push_back(&result);
  }
  if (rivals.empty()) return;
  Result& first = *rivals.front();
  const Result& last = *rivals.back();
  first.standing = Standing::fastest;
  if (rivals.size() == 1) return;
  for (Result* each : rivals) {
    const Judgement beside_first = each == &first ? Judgement{} : judge(first, *each, run);
    set_ratio(*each, "vs_fastest", beside_first);
    set_ratio(*each, "vs_slowest", each == &last ? Judgement{} : judge(*each, last, run));
    if (each == &first) continue;
    const bool by_energy = each->run == first.run && !each->round_joules_per_op.empty();
    const Judgement verdict =
        by_energy ? judge_in_turns(first.round_joules_per_op, each->round_joules_per_op, least_lead)
                  : beside_first;
    each->standing = verdict.change == Change::slower ? Standing::behind : Standing::tied;
    if (each->standing == Standing::tied) first.standing = Standing::tied;
  }
}

}  // namespace assay::host
