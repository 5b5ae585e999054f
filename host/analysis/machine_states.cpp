#include "host/analysis/machine_states.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "host/measure/statistics.hpp"

namespace assay::host {
namespace {

/// The logarithms of one run's rounds in one state.
struct Cell {
  std::vector<double> times;
  std::vector<double> references;

  double count() const { return static_cast<double>(times.size()); }
};

/// The least reference time of each state but the first.
std::vector<double> state_starts(RoundTimes before, RoundTimes after) {
  std::vector<double> all(before.references_ns.begin(), before.references_ns.end());
  all.insert(all.end(), after.references_ns.begin(), after.references_ns.end());
  std::ranges::sort(all);
  std::vector<double> starts;
  for (size_t at = 1; at < all.size(); ++at) {
    if (all[at] > gap_between_states * all[at - 1]) starts.push_back(all[at]);
  }
  return starts;
}

std::vector<Cell> cells_of(RoundTimes run, const std::vector<double>& starts) {
  std::vector<Cell> cells(starts.size() + 1);
  for (size_t round = 0; round < run.medians_ns.size(); ++round) {
    const double reference_ns = run.references_ns[round];
    Cell& cell =
        cells[static_cast<size_t>(std::ranges::upper_bound(starts, reference_ns) - starts.begin())];
    cell.times.push_back(std::log(run.medians_ns[round]));
    cell.references.push_back(std::log(reference_ns));
  }
  return cells;
}

}  // namespace

std::optional<LikeForLike> compare_like_states(RoundTimes before, RoundTimes after) {
  for (const RoundTimes& run : {before, after}) {
    if (run.medians_ns.size() != run.references_ns.size()) return std::nullopt;
  }
  const std::vector<double> starts = state_starts(before, after);
  const std::vector<Cell> old_cells = cells_of(before, starts);
  const std::vector<Cell> new_cells = cells_of(after, starts);

  double weights = 0;
  double shift = 0;
  double drift = 0;
  double squares = 0;
  double freedom = 0;
  for (size_t state = 0; state <= starts.size(); ++state) {
    const Cell& one = old_cells[state];
    const Cell& other = new_cells[state];
    for (const Cell* cell : {&one, &other}) {
      if (cell->times.empty()) continue;
      squares += std::pow(standard_deviation(cell->times).value_or(0), 2) * (cell->count() - 1);
      freedom += cell->count() - 1;
    }
    if (one.times.empty() || other.times.empty()) continue;
    const double weight = 1 / (1 / one.count() + 1 / other.count());
    weights += weight;
    shift += weight * (mean(other.times) - mean(one.times));
    drift += weight * (mean(other.references) - mean(one.references));
  }
  constexpr double least_freedom = 6;
  if (starts.empty() || weights == 0 || freedom < least_freedom) return std::nullopt;
  return LikeForLike{std::exp(shift / weights), std::exp(drift / weights),
                     std::sqrt(squares / freedom / weights), freedom};
}

}  // namespace assay::host
