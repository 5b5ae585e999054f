#pragma once

#include "host/pipeline/context.hpp"

namespace assay::host {

/// `assay doctor`. Returns the exit status.
int run_doctor(Context& context, bool as_json);

}  // namespace assay::host
