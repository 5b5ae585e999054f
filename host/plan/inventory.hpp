// What planning asks of the machine. Workers answer for a run; a test answers for itself.
#pragma once

#include <functional>
#include <optional>

#include "host/abi/problem.hpp"
#include "host/plan/catalogue.hpp"
#include "host/plan/cluster.hpp"
#include "host/registry/registry.hpp"
#include "host/results/round.hpp"

namespace assay::host {

/// Why a case is not run.
struct Verdict {
  Status status = Status::skipped;
  std::string message;
};

struct DeviceList {
  Value::List devices;             ///< Each one's facts.
  std::optional<Verdict> absence;  ///< Why there are none.
};

struct Inventory {
  const Registry& registry;
  const Catalogue& catalogue;
  /// What it returns must outlive the plan. Without it a suite is only checked.
  std::function<const DeviceList&(const BackendOffer&)> devices_of;
  /// Throws Invalid if a workload's parameters do not fit together.
  std::function<ProblemOutline(const WorkloadOffer&, const Value& params)> check_problem;
  /// Each throws as a definer does. What they return must
  /// outlive the plan.
  std::function<const WorkloadOffer&(const PartDefinition&)> define_workload{};
  std::function<const SolutionOffer&(const PartDefinition&)> define_solution{};
  Cluster cluster{};  ///< If it has nodes, the devices are those of the first.
};

}  // namespace assay::host
