// `assay explain`: why one case takes the time that it does.
#pragma once

#include "host/pipeline/run.hpp"

namespace assay::host {

/// With a `target`, the case is only compiled for that. Returns the exit status.
int explain_case(Context& context, RunArguments arguments, const std::string& target);

}  // namespace assay::host
