// The one setting that is best over all of a workload's problems, for `tune --across problems`.
#pragma once

#include <vector>

#include "host/results/result.hpp"

namespace assay::host {

/// One for each workload, device and settings. It is chosen among the candidates that were
/// finalists of every problem, by the geometric mean of its cost over each problem's winner's.
std::vector<CommonSetting> common_settings(const std::vector<Contest>& contests);

}  // namespace assay::host
