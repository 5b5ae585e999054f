// What one case's times have done over its runs.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/history/change_points.hpp"

namespace assay::host {

/// The worst first.
enum class Trend { broken, slower, unsure, drifting, missing, added, faster, steady };
constexpr std::array<std::string_view, 8> names_of(Trend /*type*/) {
  return {"broken", "slower", "unsure", "drifting", "missing", "new", "faster", "steady"};
}

struct TrendStep {
  ChangePoint change;
  bool holds = false;  ///< The time has not come back since.
  /// The reference kernel's ratio across it, if that may explain the step.
  std::optional<double> machine_ratio{};
};

struct TrendJudgement {
  Trend trend = Trend::steady;
  std::string message{};
  std::optional<SeriesFit> fit{};  ///< None for too few runs.
  std::vector<TrendStep> steps{};
  double drift = 1;  ///< The last level over the first, without the steps.
  /// The times at the machine's usual speed, if the fit is of those.
  std::vector<double> adjusted_ns{};
};

/// There is a reference time for each time, which is 0 where it is unknown.
TrendJudgement judge_trend(std::span<const double> times_ns, std::span<const double> references_ns,
                           double threshold, double risk);

/// For each of that many cases: 1%, and 5% for all together.
double risk_for_each(size_t cases);

}  // namespace assay::host
