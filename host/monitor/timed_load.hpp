// `assay load`: a load for a time, with no screen.
#pragma once

#include "host/monitor/profile_store.hpp"
#include "host/pipeline/run.hpp"

namespace assay::host {

/// Runs each workload in turn, on all its devices at once. A fault or a signal stops it, after the
/// last checks. Returns the exit status.
int run_timed_load(Context& context, const RunArguments& arguments,
                   const ProfileArguments& options);

}  // namespace assay::host
