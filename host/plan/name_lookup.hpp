// Checking the names in a benchmark against those that the plugins declare.
#pragma once

#include <map>

#include "host/plan/inventory.hpp"
#include "host/suite/suite.hpp"

namespace assay::host {

/// A suite's own workloads, each by its name: null for one that has an error.
using OwnWorkloads = std::map<std::string, const WorkloadOffer*>;

/// A suite's own wins over a plugin's. Null, with an error, if there is none of that name.
const WorkloadOffer* find_workload(const LocatedText& name, const OwnWorkloads& own,
                                   const Inventory& inventory, Diagnostics& diagnostics);

/// Checks the names of its parameters, its metrics and its timer.
void check_names(const Benchmark& benchmark, const WorkloadOffer& workload,
                 const Inventory& inventory, Diagnostics& diagnostics);

}  // namespace assay::host
