// A shared machine switches between a few speeds, and stays at one for seconds. The reference
// kernel's time beside a round tells which one the round met, so like can be compared with like.
#pragma once

#include <optional>
#include <span>

namespace assay::host {

/// Reference times that differ by more than this factor are of two states.
inline constexpr double gap_between_states = 1.08;

/// One case's rounds in one run.
struct RoundTimes {
  std::span<const double> medians_ns;
  std::span<const double> references_ns;
};

/// New over old, within the states that both runs met.
struct LikeForLike {
  double ratio = 1;
  double drift = 1;           ///< The same ratio for the reference kernel.
  double standard_error = 0;  ///< Of the ratio's logarithm, if rounds are independent.
  double freedom = 0;
};

/// A two-way analysis of variance on the logarithms, by run and by state. Nothing if the machine
/// kept to one state, if the runs have none in common, or if too few rounds show the noise.
std::optional<LikeForLike> compare_like_states(RoundTimes before, RoundTimes after);

}  // namespace assay::host
