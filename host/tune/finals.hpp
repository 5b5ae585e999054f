// Which of the screened candidates are measured again, and for how long.
#pragma once

#include <optional>
#include <vector>

#include "host/measure/method.hpp"

namespace assay::host {

struct Screened {
  size_t solution = 0;
  double time_ns = 0;  ///< Infinite if it gave none.
  Duration took{};
};

struct Finals {
  std::vector<size_t> finalists;  ///< Places among the screened, the fastest first.
  uint64_t rounds = 0;
  Duration least_cost{};  ///< If each round takes as long as its screening did.
};

/// Each solution's fastest, and the few that noise could have put behind it. If that would take
/// more than the time `available`, it has fewer rounds, and then fewer finalists.
Finals choose_finals(const std::vector<Screened>& screened, uint64_t rounds,
                     std::optional<Duration> available);

/// A few samples; and fewer yet of a candidate that is clearly behind `best_ns`.
Method screening_method(Method method, double best_ns);

/// The suite's method, cut so that a round takes about `length` at most.
Method within(Method method, Duration length);

}  // namespace assay::host
