#pragma once

#include "host/pipeline/context.hpp"

namespace assay::host {

/// `assay plugin check`: checks each table of the plugin against the rules of its role, each in a
/// worker. The installed plugins serve as its partners. Returns the exit status.
int run_plugin_check(const Context& context, const std::string& path, bool as_json);

}  // namespace assay::host
