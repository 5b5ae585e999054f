// `assay fleet links`: measuring pairs of nodes, round after round.
#pragma once

#include "host/fleet/fleet_run.hpp"

namespace assay::host {

/// `partners` is 0 for all. Returns the exit status.
int run_links(Context& context, RunArguments arguments, const FleetRunOptions& options,
              std::optional<uint64_t> partners);

}  // namespace assay::host
