// A suite's totals, as the contests that each adds up.
#pragma once

#include "host/plan/plan.hpp"
#include "host/results/total.hpp"

namespace assay::host {

/// Checks each total's `items`, as far as that can be done without a device.
void check_totals(const Suite& suite, const Words& fact_names, Diagnostics& diagnostics);

/// One for each total, on each device and number of threads that the plan has any of its parts for.
std::vector<Total> plan_totals(const Suite& suite, const Plan& plan, const Words& fact_names);

}  // namespace assay::host
