// Where a noisy series changes its level. The values are logarithms of times, one for each run.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace assay::host {

/// Fewer values say too little about their own noise.
inline constexpr size_t fewest_runs = 5;

struct ChangePoint {
  size_t at = 0;        ///< The first value at the new level.
  size_t earliest = 0;  ///< With `latest`, a 99% interval for `at`.
  size_t latest = 0;
  size_t begin = 0;  ///< With `end`, the extent of the segments on its two sides.
  size_t end = 0;
  double before = 0;
  double after = 0;
  double standard_error = 0;  ///< Of their difference.

  double size() const { return after - before; }
};

struct SeriesFit {
  std::vector<double> levels;  ///< One for each value.
  std::vector<ChangePoint> steps;
  double noise = 0;       ///< The standard deviation about the levels.
  double resolution = 0;  ///< The size from which a step in the middle of the series would show.
  /// How far the first and the last value lie above their levels; 0 if noise explains it. One value
  /// at an end may be an outlier, or all that can be seen of a step.
  double first_excess = 0;
  double last_excess = 0;
};

/// Splits at least `fewest_runs` values into flat and sloping segments, by penalised least squares.
/// `risk` bounds the chance of a split in pure noise. A split below `least_step` is no step.
SeriesFit fit_series(std::span<const double> values, double least_step, double risk);

}  // namespace assay::host
