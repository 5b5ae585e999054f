// In how many of a workload's problems a solution is right, and right and faster than each peer.
#pragma once

#include <vector>

#include "host/results/result.hpp"

namespace assay::host {

/// One for each scored solution, workload, device and settings that has several problems. A
/// solution with knobs counts by its fastest case. Its peers are the solutions that are not scored.
std::vector<Shares> shares_of(const std::vector<Contest>& contests);

}  // namespace assay::host
