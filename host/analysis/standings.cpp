#include "host/analysis/standings.hpp"

#include <algorithm>

#include "host/analysis/drift.hpp"
#include "host/analysis/judging.hpp"
#include "host/analysis/summary.hpp"

namespace assay::host {
namespace {

ResultInRun in_its_run(const Result& result, const RunHeader& run) {
  for (const RunHeader& each : run.runs) {
    if (each.label == result.run) return {result, each};
  }
  return {result, run};
}

/// Of the time of `other` over that of `one`.
Judgement judge(const Result& one, const Result& other, const RunHeader& run) {
  const std::vector<double> one_ns = round_scores(one, one.about.rank_by);
  const std::vector<double> other_ns = round_scores(other, other.about.rank_by);
  if (one.run == other.run) return judge_in_turns(one_ns, other_ns, least_lead);
  return judge_separate(one_ns, other_ns, least_lead, total_risk,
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
