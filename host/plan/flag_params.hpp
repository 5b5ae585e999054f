// --param on a suite: other values for its entries' parameters.
#pragma once

#include "host/plan/inventory.hpp"
#include "host/suite/suite.hpp"

namespace assay::host {

/// Puts each of the suite's `flag_params` into the entries whose workloads have that parameter, and
/// drops the grids and entries that then repeat another. It is an error if no workload has one.
void apply_flag_params(Suite& suite, const Inventory& inventory, Diagnostics& diagnostics);

}  // namespace assay::host
