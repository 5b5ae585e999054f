#include "host/history/trend.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/text.hpp"
#include "common/words.hpp"
#include "host/analysis/machine_states.hpp"
#include "host/measure/statistics.hpp"

namespace assay::host {
namespace {

/// As in `compare`: a busy machine slows a kernel by up to the square of what it slows the
/// reference.
constexpr double greatest_sensitivity = 2;
/// A case is not called steady if a step of this size could hide in its noise.
constexpr double coarsest_resolution = 0.1;

/// Of a difference of logarithms.
std::string percent_text(double difference) {
  return short_number_text(100 * std::abs(std::expm1(difference))).append("%");
}

/// The logarithms of those that are known.
std::vector<double> known_references(std::span<const double> references_ns) {
  std::vector<double> known;
  for (const double each : references_ns) {
    if (each > 0) known.push_back(std::log(each));
  }
  return known;
}

/// How a case's logarithm follows the reference kernel's. Only a machine that has changed its speed
/// many times shows that: one or two changes may have come with changes of the code.
std::optional<double> sensitivity_of(std::span<const double> values,
                                     std::span<const double> references_ns) {
  constexpr size_t fewest_changes = 5;
  std::vector<double> slopes;
  for (size_t at = 1; at < values.size(); ++at) {
    if (references_ns[at] <= 0 || references_ns[at - 1] <= 0) continue;
    const double change = std::log(references_ns[at] / references_ns[at - 1]);
    if (std::abs(change) > std::log(gap_between_states))
      slopes.push_back((values[at] - values[at - 1]) / change);
  }
  if (slopes.size() < fewest_changes) return std::nullopt;
  return std::clamp(median(slopes), 0.0, greatest_sensitivity);
}

class TrendJudge {
 public:
  TrendJudge(std::span<const double> times_ns, std::span<const double> references_ns,
             double threshold, double risk)
      : values_(logarithms_of(times_ns)),
        references_ns_(references_ns),
        known_(known_references(references_ns)),
        sensitivity_(sensitivity_of(values_, references_ns)),
        least_(std::log1p(threshold)),
        risk_(risk) {}

  TrendJudgement judge() {
    if (values_.size() < fewest_runs) return judge_few();
    if (sensitivity_ > 0.0) adjust();
    const SeriesFit& fit = found_.fit.emplace(fit_series(values_, least_, risk_));
    double drift = fit.levels.back() - fit.levels.front();
    for (const ChangePoint& change : fit.steps) {
      found_.steps.push_back({change, holds(change), machine_ratio(change)});
      drift -= change.size();
    }
    found_.drift = std::exp(drift);

    const auto has_step = [&](double sign) {
      return std::ranges::any_of(found_.steps, [&](const TrendStep& step) {
        return step.holds && !step.machine_ratio && sign * step.change.size() > 0;
      });
    };
    if (has_step(1)) return verdict(Trend::slower, "");
    if (const std::string why = doubt(); !why.empty()) return verdict(Trend::unsure, why);
    if (drift > least_ && fit.levels.back() - std::ranges::min(fit.levels) > least_)
      return verdict(Trend::drifting, "its time has drifted up by " + percent_text(drift));
    if (drift < -least_ && std::ranges::max(fit.levels) - fit.levels.back() > least_)
      return verdict(Trend::faster, "its time has drifted down by " + percent_text(drift));
    // A step that only undoes an earlier one is no gain.
    const bool has_gained = has_step(-1) && fit.levels.front() - fit.levels.back() > least_;
    return verdict(has_gained ? Trend::faster : Trend::steady, "");
  }

 private:
  TrendJudgement verdict(Trend trend, const std::string& message) {
    found_.trend = trend;
    found_.message = message;
    return std::move(found_);
  }

  TrendJudgement judge_few() {
    const double rise = values_.back() - values_.front();
    if (rise <= least_) return verdict(Trend::added, "");
    return verdict(Trend::unsure,
                   join({"the newest run is", percent_text(rise),
                         "slower than the first, but a verdict needs", counted(fewest_runs, "run")},
                        " "));
  }

  void adjust() {
    const double usual = median(known_);
    for (size_t at = 0; at < values_.size(); ++at) {
      if (references_ns_[at] > 0)
        values_[at] -= *sensitivity_ * (std::log(references_ns_[at]) - usual);
      found_.adjusted_ns.push_back(std::exp(values_[at]));
    }
  }

  bool holds(const ChangePoint& change) const {
    const auto since = std::span(found_.fit->levels).subspan(change.latest);
    const double margin = std::max(least_, 2 * change.standard_error);
    return std::ranges::all_of(since, [&](double level) {
      return (change.size() > 0 ? level - change.before : change.before - level) > margin;
    });
  }

  std::optional<double> machine_ratio(const ChangePoint& change) const {
    const auto before =
        known_references(references_ns_.subspan(change.begin, change.at - change.begin));
    const auto after = known_references(references_ns_.subspan(change.at, change.end - change.at));
    if (before.empty() || after.empty()) return std::nullopt;
    const double shift = mean(after) - mean(before);
    // The times are adjusted already for the speeds that both sides met.
    if (sensitivity_ && mean(after) <= std::ranges::max(before) &&
        mean(after) >= std::ranges::min(before))
      return std::nullopt;
    const double allowance = (greatest_sensitivity - sensitivity_.value_or(0)) * shift;
    const bool may_explain =
        allowance * change.size() > 0 &&
        std::abs(change.size()) - std::abs(allowance) < 2 * change.standard_error;
    return may_explain ? std::optional(std::exp(shift)) : std::nullopt;
  }

  /// By how much the newest runs, two or more, all met a slower machine than any two in a row
  /// before them. Adjusting hides that.
  double machine_slowdown() const {
    std::vector<double> quickest_since = known_;
    for (size_t at = known_.size(); at > 1; --at)
      quickest_since[at - 2] = std::min(quickest_since[at - 2], quickest_since[at - 1]);
    double slowest = std::numeric_limits<double>::lowest();
    double slowdown = 0;
    for (size_t at = 2; at + 2 <= known_.size(); ++at) {
      slowest = std::max(slowest, std::min(known_[at - 2], known_[at - 1]));
      slowdown = std::max(slowdown, quickest_since[at] - slowest);
    }
    return slowdown;
  }

  /// Why a step for the worse cannot be ruled out; or empty.
  std::string doubt() const {
    const SeriesFit& fit = *found_.fit;
    const bool is_machine = std::ranges::any_of(
        found_.steps, [](const TrendStep& step) { return step.holds && step.change.size() > 0; });
    if (is_machine || sensitivity_.value_or(0) * machine_slowdown() > least_)
      return "it is slower, but so is the machine itself; check the machine, or use `assay run "
             "--against`";
    if (fit.last_excess > least_) {
      return join({"the newest run alone is", percent_text(fit.last_excess),
                   "slower; one more run will tell a step from an outlier"},
                  " ");
    }
    if (fit.first_excess < -least_) {
      return join({"every run is about", percent_text(-fit.first_excess),
                   "slower than the first; if that one was an outlier, leave it out"},
                  " ");
    }
    if (fit.resolution > std::max(std::log1p(coarsest_resolution), least_)) {
      return join({"its runs vary by", percent_text(fit.noise), "and could hide a step of",
                   percent_text(fit.resolution).append(";"), "more runs will tell"},
                  " ");
    }
    return "";
  }

  std::vector<double> values_;
  std::span<const double> references_ns_;
  std::vector<double> known_;
  std::optional<double> sensitivity_;
  double least_;
  double risk_;
  TrendJudgement found_;
};

}  // namespace

TrendJudgement judge_trend(std::span<const double> times_ns, std::span<const double> references_ns,
                           double threshold, double risk) {
  return TrendJudge(times_ns, references_ns, threshold, risk).judge();
}

double risk_for_each(size_t cases) {
  return 0.05 / static_cast<double>(std::max<size_t>(cases, 5));
}

}  // namespace assay::host
