// A kernel's source, and where CUTLASS's headers are.
#pragma once

#include <string>

#include "configuration.hpp"

namespace assay::cutlass_plugin {

/// They travel with the plugin, one folder above it.
std::string headers_folder();

std::string source_text(const Problem& problem, const Configuration& configuration);

}  // namespace assay::cutlass_plugin
