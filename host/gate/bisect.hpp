// A comparison as the answer that `git bisect run` wants.
#pragma once

#include "host/results/comparison.hpp"

namespace assay::host {

/// Logs whether the new side is good, bad or to be skipped, and returns the exit status for that.
int bisect_status(const Comparison& comparison);

/// Logs why the commit is skipped, and returns the exit status for that.
int skip_commit(const std::string& reason);

}  // namespace assay::host
