#pragma once

#include "host/fleet/census.hpp"

namespace assay::host {

/// Holds the nodes against each other, and against their `past` if there is one. It is pure.
Fleet judge_fleet(Census census, double tolerance, const Census* past = nullptr);

}  // namespace assay::host
