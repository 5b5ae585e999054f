#include "host/analysis/judging.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/text.hpp"
#include "host/analysis/machine_states.hpp"

namespace assay::host {
namespace {

/// Two processes of the same code can differ by half on a shared machine.
constexpr double gross_change = 2;
/// On a processor, the rounds of one run share so much of its noise that two count as one.
constexpr double rounds_that_count_as_one = 2;

Change change_shown(double ratio, Interval interval, double threshold) {
  const double limit = 1 + threshold;
  if (interval.low > 1 && ratio > limit) return Change::slower;
  if (interval.high < 1 && ratio < 1 / limit) return Change::faster;
  return interval.high <= limit && interval.low >= 1 / limit ? Change::same : Change::unsure;
}

/// How far the logarithm's interval may reach for a verdict, if the ratio stays where it is.
double reach_needed(double ratio, double threshold) {
  const double size = std::abs(std::log(ratio));
  return size > std::log1p(threshold) ? size : std::log1p(threshold) - size;
}

/// `reach_with` gives the interval's reach for a number of rounds.
template <class Reach>
std::string what_would_settle(double ratio, double threshold, uint64_t rounds,
                              const Reach& reach_with) {
  constexpr uint64_t most_rounds = 1000;
  do {
    rounds += rounds / 4 + 1;
  } while (rounds <= most_rounds && reach_with(rounds) > reach_needed(ratio, threshold));
  if (rounds <= most_rounds) return "about " + counted(rounds, "round") + " a side would settle it";
  return "no likely number of rounds would settle it; try a quieter machine, or another "
         "--threshold";
}

/// Where no interval can tell. `span` reaches from the least to the most that any two rounds
/// suggest.
Change gross_change_in(Interval span, double threshold) {
  const double limit = std::max(gross_change, 1 + threshold);
  if (span.low > limit) return Change::slower;
  return span.high < 1 / limit ? Change::faster : Change::unsure;
}

Judgement with_gross_change(Judgement judgement, Interval span, double threshold) {
  if (judgement.change != Change::unsure) return judgement;
  judgement.change = gross_change_in(span, threshold);
  if (judgement.change != Change::unsure)
    judgement.message =
        "too few rounds for a sure interval, but all of them differ by more than a factor of 2";
  return judgement;
}

/// A neighbour on its core can slow a tuned kernel twice as much as it slows the reference. A large
/// change may also move a case the other way: threads on two chiplets have two caches.
Interval allowing_for(double drift, Interval ratios) {
  const bool is_large = std::max(drift, 1 / drift) > 1.1;
  const auto [least, most] = std::minmax({drift * drift, is_large ? 1 / drift : 1});
  return {ratios.low / most, ratios.high / least};
}

double geometric_mean(std::span<const double> values) {
  return std::exp(mean(logarithms_of(values)));
}

/// The usual time of the three quickest. One lucky process counts as at most a fifth ahead.
double quickest_of(std::span<const double> times) {
  const std::vector<double> ascending = sorted(times);
  return geometric_mean(
      std::array{std::max(ascending[0], ascending[1] / 1.2), ascending[1], ascending[2]});
}

/// A busy neighbour only ever adds time. So a few disturbed rounds widen the interval past any use,
/// while the quickest rounds and samples of one program seldom differ by a fifth.
Judgement with_quickest_rounds(Judgement judgement, std::span<const double> old_ns,
                               std::span<const double> new_ns, const DriftEvidence& evidence,
                               double drift, double threshold) {
  constexpr size_t fewest_rounds = 5;
  if (judgement.change != Change::unsure ||
      std::min(evidence.old_minimums_ns.size(), evidence.new_minimums_ns.size()) < fewest_rounds)
    return judgement;
  const double ratio = judgement.ratio.value_or(1);
  const auto along = [&](double new_over_old) {
    return ratio > 1 ? new_over_old : 1 / new_over_old;
  };
  const double by_rounds = along(quickest_of(new_ns) / quickest_of(old_ns));
  const double by_samples =
      along(quickest_of(evidence.new_minimums_ns) / quickest_of(evidence.old_minimums_ns));
  const auto [least, most] = std::minmax(by_rounds, by_samples);
  const double lead = allowing_for(along(drift), {least, most}).low;
  if (std::min(lead, along(ratio)) <= std::max(1.2, 1 + threshold)) return judgement;
  judgement.change = ratio > 1 ? Change::slower : Change::faster;
  judgement.message =
      "the rounds vary, but even the quickest differ by a factor of " + short_number_text(lead);
  return judgement;
}

double variance_of_logarithms(std::span<const double> times) {
  return std::pow(standard_deviation(logarithms_of(times)).value_or(0), 2);
}

/// `reach` is that of the ratio's logarithm, and `reach_with` gives it for other numbers of rounds.
template <class Reach>
Judgement judge_with_drift(double ratio, double reach, double drift, double threshold,
                           uint64_t rounds, const Reach& reach_with) {
  // With two rounds a side and many cases it is beyond any use, and must not overflow.
  const double factor = std::exp(std::min(reach, 50.0));
  const Interval within_runs{ratio / factor, ratio * factor};
  const Interval interval = allowing_for(drift, within_runs);
  Judgement judgement{change_shown(ratio, interval, threshold), ratio, interval};
  if (judgement.change != change_shown(ratio, within_runs, threshold)) {
    judgement.message = "the machine itself ran a fixed kernel at " + short_number_text(drift) +
                        " times its old time; `assay run --against` is free of such drift";
  } else if (judgement.change == Change::unsure) {
    judgement.message = what_would_settle(ratio, threshold, rounds, reach_with);
  }
  return judgement;
}

Judgement judge_like_states(const LikeForLike& like, uint64_t rounds, double threshold,
                            double risk) {
  const auto reach_with = [&](uint64_t more_rounds) {
    const double growth = static_cast<double>(more_rounds) / static_cast<double>(rounds);
    return student_reach(std::floor(like.freedom * growth), risk) * like.standard_error *
           std::sqrt(rounds_that_count_as_one / growth);
  };
  Judgement judgement =
      judge_with_drift(like.ratio, reach_with(rounds), like.drift, threshold, rounds, reach_with);
  judgement.message = "the machine's speed changed, so the ratio is of rounds at the same speed" +
                      (judgement.message.empty() ? "" : "; " + judgement.message);
  return judgement;
}

}  // namespace

Judgement judge_separate(std::span<const double> old_ns, std::span<const double> new_ns,
                         double threshold, double risk, const DriftEvidence& evidence) {
  const double drift = evidence.is_known()
                           ? median(evidence.new_references_ns) / median(evidence.old_references_ns)
                           : 1;
  const double ratio = geometric_mean(new_ns) / geometric_mean(old_ns);
  const auto [old_least, old_most] = std::ranges::minmax(old_ns);
  const auto [new_least, new_most] = std::ranges::minmax(new_ns);
  const Interval span = allowing_for(drift, {new_least / old_most, new_most / old_least});
  if (old_ns.size() < 2 || new_ns.size() < 2) {
    return with_gross_change({Change::unsure,
                              ratio,
                              {},
                              "one round shows only a gross change; leave measure.rounds at auto"},
                             span, threshold);
  }

  const uint64_t rounds = std::min(old_ns.size(), new_ns.size());
  if (const auto like = compare_like_states({old_ns, evidence.old_references_ns},
                                            {new_ns, evidence.new_references_ns})) {
    return with_gross_change(judge_like_states(*like, rounds, threshold, risk), span, threshold);
  }

  const double sharing = evidence.is_known() ? rounds_that_count_as_one : 1;
  const double old_variance = variance_of_logarithms(old_ns);
  const double new_variance = variance_of_logarithms(new_ns);
  const auto reach_with = [&](uint64_t old_rounds, uint64_t new_rounds) {
    const auto old_count = static_cast<double>(old_rounds);
    const auto new_count = static_cast<double>(new_rounds);
    const double one = old_variance / old_count;
    const double other = new_variance / new_count;
    if (one + other == 0) return 0.0;
    const double freedom =
        std::pow(one + other, 2) / (one * one / (old_count - 1) + other * other / (new_count - 1));
    // To a tenth, so that few quantiles are needed; rounding down widens the interval a little.
    return student_reach(std::floor(10 * freedom + 1e-6) / 10, risk) *
           std::sqrt(sharing * (one + other));
  };
  Judgement judgement =
      judge_with_drift(ratio, reach_with(old_ns.size(), new_ns.size()), drift, threshold, rounds,
                       [&](uint64_t each) { return reach_with(each, each); });
  judgement = with_quickest_rounds(judgement, old_ns, new_ns, evidence, drift, threshold);
  return with_gross_change(judgement, span, threshold);
}

Judgement judge_in_turns(std::span<const double> one_ns, std::span<const double> other_ns,
                         double threshold) {
  std::vector<double> ratios(std::min(one_ns.size(), other_ns.size()));
  for (size_t round = 0; round < ratios.size(); ++round)
    ratios[round] = other_ns[round] / one_ns[round];
  const double ratio = median(ratios);
  const auto interval = interval_over_rounds(ratios);
  const auto [least, most] = std::ranges::minmax(ratios);
  const Change change = interval ? change_shown(ratio, *interval, threshold) : Change::unsure;
  return with_gross_change({change, ratio, interval}, {least, most}, threshold);
}

Judgement judge_paired(std::span<const double> ratios, double threshold, double risk) {
  const double ratio = median(ratios);
  const auto interval = median_interval(ratios, risk);
  if (!interval) {
    const auto [least, most] = std::ranges::minmax(ratios);
    return with_gross_change(
        {Change::unsure, ratio, {}, "too few rounds for an interval; raise --budget"},
        {least, most}, threshold);
  }
  Judgement judgement{change_shown(ratio, *interval, threshold), ratio, interval};
  if (judgement.change == Change::unsure) {
    const double reach = std::log(interval->high / interval->low) / 2;
    judgement.message = what_would_settle(ratio, threshold, ratios.size(), [&](uint64_t rounds) {
      return reach * std::sqrt(static_cast<double>(ratios.size()) / static_cast<double>(rounds));
    });
  }
  return judgement;
}

}  // namespace assay::host
