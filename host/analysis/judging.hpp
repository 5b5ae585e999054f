// Whether a time has changed. `risk` is the chance that an interval misses the truth.
#pragma once

#include <span>
#include <vector>

#include "host/results/comparison.hpp"

namespace assay::host {

/// For all the cases of a comparison together.
inline constexpr double total_risk = 0.05;

/// Where its code lands in memory can move a kernel's time by this much, in every round alike.
inline constexpr double least_lead = 0.01;

/// What two runs on a processor recorded that tells the machine's drift from a change.
struct DriftEvidence {
  std::span<const double> old_references_ns{};  ///< A fixed kernel's times beside the rounds.
  std::span<const double> new_references_ns{};
  std::vector<double> old_minimums_ns{};  ///< The quickest sample of each round.
  std::vector<double> new_minimums_ns{};

  bool is_known() const { return !old_references_ns.empty(); }
};

/// From each side's round medians, taken at different times: Welch's t on their logarithms.
/// A case may or may not have felt the machine's drift, so the interval spans both.
Judgement judge_separate(std::span<const double> old_ns, std::span<const double> new_ns,
                         double threshold, double risk, const DriftEvidence& evidence = {});

/// From the rounds of two cases of one run: the median of the ratios of those in the same pass,
/// with a 95% interval.
Judgement judge_in_turns(std::span<const double> one_ns, std::span<const double> other_ns,
                         double threshold);

/// From the ratios of rounds that ran back to back: their median, with the sign test's interval.
Judgement judge_paired(std::span<const double> ratios, double threshold, double risk);

}  // namespace assay::host
