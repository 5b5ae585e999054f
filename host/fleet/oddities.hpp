// Which nodes are unlike the others: in their devices, their drivers, or the cases that they ran.
#pragma once

#include "host/fleet/census.hpp"

namespace assay::host {

/// Adds findings and notes to its fleet.
void find_oddities(Census& census);

}  // namespace assay::host
