#pragma once

#include "host/fleet/fleet_digest.hpp"

namespace assay::host {

/// Compares the nodes with each other, and with their `past` if there is one. It is pure.
Fleet judge_fleet(FleetDigest fleet_digest, double tolerance, const FleetDigest* past = nullptr);

}  // namespace assay::host
