// Reading the runs in a fleet's folder, whoever started them.
#pragma once

#include "host/fleet/fleet_digest.hpp"

namespace assay::host {

/// A node whose run is absent, cut short or unreadable is `missing`; its roster, its subfolders and
/// `expected` say which there should be. Throws InputError if they name no node.
FleetDigest gather(const std::string& folder, const Workloads& workloads,
                   const Words& expected = {});

}  // namespace assay::host
