// Which devices are slow, compared with others of their model and with their own earlier rates.
#pragma once

#include "host/fleet/fleet_digest.hpp"

namespace assay::host {

/// Sets each column's median and spread, and adds findings and notes.
void find_stragglers(Fleet& fleet, const FleetDigest* past);

/// After that. Throws InputError if `past` can judge none.
void find_regressions(Fleet& fleet, const FleetDigest& past);

}  // namespace assay::host
