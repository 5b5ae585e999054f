#pragma once

#include "host/results/result.hpp"

namespace assay::host {

/// Several runs as one, whose cases are ranked across them. Each result gets its run's label.
RunResults side_by_side(std::vector<RunResults> runs, const Words& labels);

}  // namespace assay::host
