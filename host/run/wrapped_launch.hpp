// Launching cases under a profiler or a debugger.
#pragma once

#include "host/plan/plan.hpp"

namespace assay::host {

/// Runs each case, unchecked and untimed, in a worker of its own that `wrapper` starts: once, or as
/// often as `measure.iterations` says. Returns whether any was launched, and none went wrong.
/// Throws Interrupted.
bool launch_wrapped(const Plan& plan, const Words& wrapper);

}  // namespace assay::host
