// The host's side of plugin.h and services.h.
#pragma once

#include <assay/plugin.h>
#include <assay/words.hpp>

namespace assay::host {

const assay_host* host_table();

/// The warnings that plugins have given since the last call, each once.
Words take_plugin_warnings();

}  // namespace assay::host
