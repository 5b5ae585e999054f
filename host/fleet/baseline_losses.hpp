// What a fleet lacks that it had in an earlier run.
#pragma once

#include "host/fleet/fleet_digest.hpp"

namespace assay::host {

/// The hosts that left a run in `past`, and are not in the fleet digest under that or a new name.
Words vanished_hosts(const FleetDigest& fleet_digest, const FleetDigest& past);

/// Adds a finding for each node that has fewer devices than it had, and for each case that a device
/// ran then and skips now.
void find_losses(FleetDigest& fleet_digest, const FleetDigest& past);

}  // namespace assay::host
