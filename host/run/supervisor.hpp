// Running a plan: the order of the rounds, and which worker takes each.
#pragma once

#include <functional>

#include "host/plan/plan.hpp"

namespace assay::host {

using RoundObserver = std::function<void(const PlannedCase&, const Round&)>;

/// Runs one round at a time, and tells `finished` of each. A heat's cases take turns, in a new
/// random order and in new workers for each round. A case that ends badly is not run again. Throws
/// Interrupted.
void run_plan(const Plan& plan, const RoundObserver& finished);

}  // namespace assay::host
