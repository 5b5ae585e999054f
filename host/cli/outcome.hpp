#pragma once

#include "host/results/result.hpp"
#include "host/system/clock.hpp"

namespace assay::host {

/// Logs each case that went wrong, and a line that sums the run up. Returns whether it succeeded:
/// something was measured, and every case is ok or skipped.
bool log_outcome(const RunResults& results, Duration took);

}  // namespace assay::host
