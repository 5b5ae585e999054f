// Which of the screened candidates are measured again, and for how long.
#pragma once

#include <optional>
#include <vector>

#include "host/measure/method.hpp"
#include "host/results/case.hpp"

namespace assay::host {

struct Screened {
  size_t solution = 0;
  double cost = 0;  ///< Infinite if it gave none.
  Duration took{};
  bool is_required = false;  ///< It is a finalist if it has a cost, however high.
  Duration extra_checks{};   ///< What its first round of the finals takes beyond the others.
};

struct Finals {
  std::vector<size_t> finalists;  ///< Places among the screened, the best first.
  uint64_t rounds = 0;
  Duration least_time{};  ///< If each round takes as long as its screening did.
};

/// Each solution's best, and the few that noise could have put behind it. If that would take more
/// than the time `available`, it has fewer rounds, and then fewer finalists. Each pass over the
/// finalists first takes `start_up` for a new process.
Finals choose_finals(const std::vector<Screened>& screened, uint64_t rounds,
                     std::optional<Duration> available, Duration start_up = {});

/// How many passes over the finalists there are.
struct FinalsSchedule {
  uint64_t rounds = 0;
  std::optional<Duration> time{};  ///< What is left of the budget.
  bool fills_time = false;         ///< Whether spare time goes to more rounds.

  /// Those that it has whatever they take.
  uint64_t least_rounds() const;
  /// After passes that took these times.
  bool has_another(const std::vector<Duration>& passes) const;
};

/// A few samples; and fewer yet of a candidate that is clearly behind the `least_cost` so far.
Method screening_method(Method method, double least_cost, Objective objective = Objective::time);

/// The suite's method, cut so that a round takes about `length` at most.
Method within(Method method, Duration length);

/// Long enough for the sensors to give the energy, and without the flushes and waits that the
/// operations would be charged for.
Method for_energy(Method method);

}  // namespace assay::host
