#include "host/analysis/summary.hpp"

#include <algorithm>

#include "host/results/cached_writes.hpp"
#include "host/results/readings.hpp"

namespace assay::host {
namespace {

void append(std::vector<double>& to, const std::vector<double>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

/// A peak is the largest of the rounds', and any other metric their median.
Value merge_metrics(const std::vector<Round>& rounds) {
  Value merged = Value::Map{};
  for (const std::string& name : keys_of(rounds.front().metrics)) {
    std::vector<double> values;
    Value largest;
    for (const Round& round : rounds) {
      const Value& value = round.metrics[name];
      if (!value.is_number()) continue;
      values.push_back(value.real());
      if (largest.is_null() || value.real() > largest.real()) largest = value;
    }
    if (values.empty()) continue;
    const bool is_peak = name.starts_with("peak_");
    merged.set(name, is_peak || median(values) == largest.real() ? largest : median(values));
  }
  return merged;
}

void merge_into(Round& all, const Round& next, size_t number) {
  for (const std::string& warning : next.warnings) add_once(all.warnings, warning);
  append(all.samples_ns, next.samples_ns);
  if (all.warmup_ns && next.warmup_ns) append(*all.warmup_ns, *next.warmup_ns);
  all.warmup_iterations += next.warmup_iterations;
  if (all.validation.digests && next.validation.digests)
    *all.validation.digests += *next.validation.digests;
  all.validation.rms_error = std::max(all.validation.rms_error, next.validation.rms_error);
  all.sensors = merge_sensors(all.sensors, next.sensors);
  all.converged = all.converged && next.converged;
  if (all.status == Status::ok && next.status == Status::ok &&
      all.details["code_hash"] != next.details["code_hash"]) {
    all.status = Status::failed;
    all.message = "its code was edited before round " + std::to_string(number) +
                  ", so the rounds are of two programs; run it again";
    all.validation = {};
  }
  if (all.status == Status::ok && next.status != Status::ok) {
    all.status = next.status;
    all.message = "in round " + std::to_string(number) + ": " + next.message;
    all.validation = next.validation;
    all.dump = next.dump;
    if (next.details.has("faulty_nodes"))
      all.details.set("faulty_nodes", next.details["faulty_nodes"]);
    all.log.insert(all.log.end(), next.log.begin(), next.log.end());
  }
}

/// The rounds of one run share some of the machine's drift, so the median's own interval is too
/// narrow for a repeat. It is widened to that of a repeat, as far as any sample went.
std::optional<Interval> interval_of(const std::vector<double>& ascending_samples,
                                    const std::vector<double>& medians) {
  if (medians.size() == 1) return median_interval(ascending_samples);
  const auto own = interval_over_rounds(medians);
  if (!own) return std::nullopt;
  const Interval repeat = interval_of_a_repeat(medians);
  return Interval{std::min(own->low, std::max(repeat.low, ascending_samples.front())),
                  std::max(own->high, std::min(repeat.high, ascending_samples.back()))};
}

TimeSummary summarise_time(const std::vector<double>& samples, const std::vector<double>& medians,
                           const std::vector<double>& other_speeds_ns) {
  const auto ascending = sorted(samples);
  auto interval = interval_of(ascending, medians);
  for (const double time_ns : other_speeds_ns) {
    if (interval) interval = {std::min(interval->low, time_ns), std::max(interval->high, time_ns)};
  }
  return {.median = median(medians),
          .min = ascending.front(),
          .max = ascending.back(),
          .mean = mean(samples),
          .stddev = standard_deviation(samples),
          .p95 = quantile(ascending, 0.95),
          .p99 = quantile(ascending, 0.99),
          .ci_low = interval ? std::optional(interval->low) : std::nullopt,
          .ci_high = interval ? std::optional(interval->high) : std::nullopt};
}

/// Per nanosecond is billions per second.
Value rates_of(const Work& work, double bytes, double time_ns) {
  Value rates = Value::Map{};
  if (work.flops > 0) rates.set("gflops", static_cast<double>(work.flops) / time_ns);
  if (work.bytes_moved() > 0) rates.set("gbps", bytes / time_ns);
  if (bytes < work.bytes_moved()) rates.set("effective_gbps", work.bytes_moved() / time_ns);
  return rates;
}

}  // namespace

std::vector<double> round_scores(const Result& result, RankBy by) {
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

Result summarise(RecordedCase recorded) {
  std::vector<Round>& rounds = recorded.rounds;
  Result result;
  result.about = std::move(recorded.about);
  std::vector<double> other_speeds_ns;
  for (const Round& round : rounds) {
    if (round.other_speeds_ns) append(other_speeds_ns, *round.other_speeds_ns);
    if (!round.samples_ns.empty()) {
      result.round_samples.push_back(round.samples_ns.size());
      result.round_batches.push_back(round.method.batch);
    }
    if (round.status == Status::ok) result.round_medians_ns.push_back(median(round.samples_ns));
    if (round.status == Status::ok && result.about.objective == Objective::energy)
      result.round_joules_per_op.push_back(cost_of(round, Objective::energy));
    if (round.reference_ns) result.round_references_ns.push_back(*round.reference_ns);
  }
  const Value own_metrics = merge_metrics(rounds);
  const double bytes = delivered_bytes(rounds.front());
  Round& found = result.found = std::move(rounds.front());
  for (size_t index = 1; index < rounds.size(); ++index)
    merge_into(found, rounds[index], index + 1);

  found.metrics = {};
  if (found.status != Status::ok) {
    found.converged = false;
    return result;
  }
  if (rounds.size() < result.about.rounds) {
    found.converged = false;
    found.warnings.push_back("the run ended after " + std::to_string(rounds.size()) + " of its " +
                             counted(result.about.rounds, "round"));
  }
  result.time = summarise_time(found.samples_ns, result.round_medians_ns, other_speeds_ns);
  found.metrics = rates_of(found.work.value_or(Work{}), bytes, result.time->median);
  for (const auto& [name, value] : own_metrics.map()) {
    if (!found.metrics.has(name)) found.metrics.set(name, value);
  }
  return result;
}

}  // namespace assay::host
