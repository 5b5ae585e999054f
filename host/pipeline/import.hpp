#pragma once

#include <string>

#include "host/pipeline/context.hpp"

namespace assay::host {

/// `assay import`. It prints the suite if `out` is empty. Returns the exit status.
int import_suite(Context& context, const std::string& file, const std::string& out);

}  // namespace assay::host
