// Asking the definer plugins to turn a suite's own workloads and solutions into offers. Each
// function returns null after an error.
#pragma once

#include "host/plan/inventory.hpp"
#include "host/suite/suite.hpp"

namespace assay::host {

const WorkloadOffer* define_workload(const OwnPart& part, const Inventory& inventory,
                                     Diagnostics& diagnostics);

/// `tensors` are those that its problems have, if that is known yet.
const SolutionOffer* define_solution(const SolutionChoice& choice, const WorkloadOffer& workload,
                                     const Words* tensors, const Inventory& inventory,
                                     Diagnostics& diagnostics);

}  // namespace assay::host
