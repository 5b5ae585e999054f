// One combination of a benchmark's parameters, as the problems to solve on one device.
#pragma once

#include "host/plan/grid.hpp"
#include "host/plan/targets.hpp"

namespace assay::host {

struct PlannedProblem {
  Value shown;  ///< The parameters that an id shows.
  Value params;
  bool is_known = true;  ///< False if a parameter needs a device's fact or a peer, and has none.
  std::optional<Verdict> verdict{};
  const Value* peer = nullptr;  ///< The facts of the other device that it uses.
  Words files{};                ///< Those that its parameters choose.

  /// Takes in what its workload says of it.
  void complete(const ProblemOutline& outline);
};

/// One problem, or one for each peer. Throws FieldErrors.
std::vector<PlannedProblem> problems_for(const WorkloadOffer& workload, const FieldTexts& params,
                                         const Target& target, const Inventory& inventory,
                                         const Words& fact_names);

}  // namespace assay::host
