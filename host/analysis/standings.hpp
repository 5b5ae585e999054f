// Which cases the rounds can tell apart.
#pragma once

#include "host/results/result.hpp"

namespace assay::host {

/// Gives each fully measured case of a ranked contest its standing, and, if it has rivals, the
/// metrics `vs_fastest` and `vs_slowest` with their intervals. `run` is the document's.
void add_standings(Contest& contest, const RunHeader& run);

}  // namespace assay::host
