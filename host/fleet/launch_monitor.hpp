// Starting the nodes' runs, and watching them to their end.
#pragma once

#include "host/fleet/launcher.hpp"
#include "host/system/clock.hpp"

namespace assay::host {

/// Returns once each node has ended, or has been silent for `wait`, or a signal has come; no
/// launcher is then left. It keeps the roster in `folder` up to date, and tells whether each run
/// exited 0.
bool monitor_launches(const std::vector<Launch>& launches, Duration wait, const std::string& folder,
                      Roster& roster);

}  // namespace assay::host
