#include "host/tune/screening.hpp"

#include <algorithm>

namespace assay::host {

std::optional<Candidate> Screening::next() {
  const auto leader = std::ranges::min_element(solutions_, {}, &Solution::least_cost);
  const auto turns = [&](const Solution& each) {
    return each.is_exhausted ? UINT64_MAX : each.turns * (&each == &*leader ? 1 : 2);
  };
  while (true) {
    const auto due = std::ranges::min_element(solutions_, {}, turns);
    if (due == solutions_.end() || due->is_exhausted) return std::nullopt;
    if (auto knobs = due->search.next()) {
      ++due->turns;
      return Candidate{static_cast<size_t>(due - solutions_.begin()), std::move(*knobs)};
    }
    due->is_exhausted = true;
  }
}

void Screening::tell(const Candidate& candidate, double cost) {
  Solution& solution = solutions_.at(candidate.solution);
  solution.search.tell(candidate.knobs, cost);
  solution.least_cost = std::min(solution.least_cost, cost);
  solution.turns = std::max(solution.turns, ++solution.tried);
}

double Screening::size() const {
  double sum = 0;
  for (const Solution& each : solutions_) sum += each.search.size();
  return sum;
}

}  // namespace assay::host
