// One combination of a benchmark's parameters, as the problems that it poses to one device.
#pragma once

#include "host/plan/grid.hpp"
#include "host/plan/targets.hpp"

namespace assay::host {

struct PlannedProblem {
  std::string name;  ///< The workload and its parameters, as an id shows them.
  Value params;
  bool is_known = true;  ///< False if a size rests on a fact that there is no device to give.
  std::optional<Verdict> verdict{};
  std::optional<Words> tensors{};  ///< Their names.
  const Value* peer = nullptr;     ///< The facts of the other device that it uses.
};

class ProblemPoser {
 public:
  ProblemPoser(const Inventory& inventory, Diagnostics& diagnostics)
      : inventory_(inventory), diagnostics_(diagnostics) {}

  /// One, or one for each peer; none after an error, which is put at its value or else at `entry`.
  std::vector<PlannedProblem> pose(const WorkloadOffer& workload, const Combination& combination,
                                   const Target& target, const Position& entry);

 private:
  std::vector<Bound> with_peers(const WorkloadOffer& workload, const Bound& bound,
                                const Target& target) const;
  std::optional<Verdict> lacks(const WorkloadOffer& workload, const Bound& bound,
                               const Target& target) const;

  const Inventory& inventory_;
  Diagnostics& diagnostics_;
  Words fact_names_ = inventory_.registry.fact_names();
  PlannedProblem last_checked_;  ///< Most problems are the same on the next device.
};

}  // namespace assay::host
