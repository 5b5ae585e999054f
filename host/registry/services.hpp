// The host's side of plugin.h and services.h.
#pragma once

#include <assay/plugin.h>

#include "common/words.hpp"
#include "host/results/round.hpp"

namespace assay::host {

const assay_host* host_table();

/// The warnings that plugins have given since the last call, each once.
Words take_plugin_warnings();
/// The first of their other messages since the last call, whatever the log level.
std::vector<LogEntry> take_plugin_log();

}  // namespace assay::host
