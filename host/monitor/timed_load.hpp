// `assay load`: a load for a time, with no screen.
#pragma once

#include "host/monitor/profile_store.hpp"
#include "host/pipeline/run.hpp"

namespace assay::host {

struct LoadOptions {
  ProfileArguments profile;
  Duration duration = std::chrono::minutes(1);  ///< For all the workloads together.
  Words devices;
};

/// Runs each workload in turn, on all its devices at once. A fault or a signal stops it, after the
/// last checks. Returns the exit status.
int run_timed_load(Context& context, const RunArguments& arguments, const LoadOptions& options);

}  // namespace assay::host
