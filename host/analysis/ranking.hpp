#pragma once

#include "host/results/result.hpp"

namespace assay::host {

/// Groups results by problem, device and settings, in the order of each group's first, and ranks
/// them. A solution that nobody named and that does not serve a problem is left out, unless no
/// solution does. `run` is the document's.
std::vector<Contest> rank(std::vector<Result> results, const RunHeader& run);

}  // namespace assay::host
