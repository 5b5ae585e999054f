// Faults of a shared library that the system's loader explains badly: it says that one for another
// processor does not exist, and it dies of one that is cut short.
#pragma once

#include <optional>
#include <string>

namespace assay::host {

std::optional<std::string> fault_in_library(const std::string& path);

}  // namespace assay::host
