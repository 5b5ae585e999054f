// Looking a search's candidates up in a recorded space, in place of measuring them.
#pragma once

#include <functional>
#include <vector>

#include "host/tune/evaluator.hpp"
#include "host/tune/recorded_space.hpp"

namespace assay::host {

/// What the evaluators of one replay share.
struct ReplaySession {
  uint64_t seed = 1;
  Objective objective = Objective::time;
  std::function<void(const Case&, const Round&)> record;
  uint64_t next_index = 0;
};

/// Only the recorded settings are allowed. The space and the session must outlive them.
std::vector<TuningProblem> problems_in_recording(const RecordedSpace& space,
                                                 ReplaySession& session);

}  // namespace assay::host
