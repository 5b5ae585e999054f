// One combination of a benchmark's parameters, as the problems to solve on one device.
#pragma once

#include "host/plan/grid.hpp"
#include "host/plan/targets.hpp"

namespace assay::host {

struct PlannedProblem {
  std::string name;  ///< The workload and its parameters, as an id shows them.
  Value params;
  bool is_known = true;  ///< False if a parameter needs a device's fact or a peer, and has none.
  std::optional<Verdict> verdict{};
  const Value* peer = nullptr;  ///< The facts of the other device that it uses.
};

/// One problem, or one for each peer. Throws FieldErrors.
std::vector<PlannedProblem> problems_for(const WorkloadOffer& workload, const Spellings& params,
                                         const Target& target, const Inventory& inventory,
                                         const Words& fact_names);

}  // namespace assay::host
