// The searches of a problem's solutions, taking turns.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "host/tune/search.hpp"

namespace assay::host {

struct Candidate {
  size_t solution = 0;
  Value knobs;
};

class Screening {
 public:
  struct Solution {
    Search search;
    uint64_t turns = 0;
    uint64_t tried = 0;
    double least_cost = INFINITY;
    bool is_exhausted = false;
  };

  Search& add(Search search) { return solutions_.emplace_back(Solution{std::move(search)}).search; }

  /// From the solution that has had the fewest turns; the leader's count half.
  std::optional<Candidate> next();
  void tell(const Candidate& candidate, double cost);

  const std::vector<Solution>& solutions() const { return solutions_; }
  /// How many candidates there are to choose from.
  double size() const;

 private:
  std::vector<Solution> solutions_;
};

}  // namespace assay::host
