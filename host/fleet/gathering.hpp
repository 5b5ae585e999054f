// Finding and reading the runs in a fleet's folder, whoever started them.
#pragma once

#include "host/fleet/census.hpp"

namespace assay::host {

/// A node whose run is absent, cut short or unreadable is `missing`. Throws InputError if the
/// folder tells of no node at all.
Census gather(const std::string& folder);

/// The folders and files under `folder` that hold a run.
Words find_runs(const std::string& folder);

}  // namespace assay::host
