// `assay top`, the live monitor: keys, sensors and the load, in one loop.
#pragma once

#include "host/monitor/profile_store.hpp"
#include "host/pipeline/context.hpp"

namespace assay::host {

/// Runs until the user quits or a signal comes. Returns the exit status.
int run_top(Context& context, const ProfileArguments& arguments);

}  // namespace assay::host
