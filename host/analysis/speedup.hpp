#pragma once

#include "host/results/result.hpp"

namespace assay::host {

/// Gives each measured result that has a baseline its `speedup`: the baseline's time over its own.
/// With several rounds that is the median of their paired ratios, and has an interval.
void add_speedups(std::vector<Result>& results);

}  // namespace assay::host
