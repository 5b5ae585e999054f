// Checking a machine's devices against a suite's `require`.
#pragma once

#include "host/plan/inventory.hpp"
#include "host/results/run_header.hpp"
#include "host/suite/requirements.hpp"

namespace assay::host {

/// With an inventory that has no devices, it only checks the backends' names.
std::vector<Unmet> find_unmet(const std::vector<Requirement>& requirements,
                              const Inventory& inventory, Diagnostics& diagnostics);

}  // namespace assay::host
