#pragma once

#include "host/results/result.hpp"

namespace assay::host {

/// Marks a measured result `missed` if it is outside its `expect`, or lacks a metric named there.
void judge_expectations(Result& result);

}  // namespace assay::host
