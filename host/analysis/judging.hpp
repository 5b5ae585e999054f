// Whether a time has changed. `risk` is the chance that an interval misses the truth.
#pragma once

#include <span>

#include "host/results/comparison.hpp"

namespace assay::host {

/// For all the cases of a comparison together.
inline constexpr double total_risk = 0.05;

/// From each side's round medians, taken at different times: Welch's t on their logarithms.
Judgement judge_separate(std::span<const double> old_ns, std::span<const double> new_ns,
                         double threshold, double risk);

/// From the ratios of rounds that ran back to back: their median, with the sign test's interval.
Judgement judge_paired(std::span<const double> ratios, double threshold, double risk);

}  // namespace assay::host
