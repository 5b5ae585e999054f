#pragma once

#include "host/pipeline/run.hpp"
#include "host/tune/tuner.hpp"

namespace assay::host {

/// `assay tune`. Returns the exit status.
int tune_suites(Context& context, RunArguments arguments, const TuneOptions& options);

}  // namespace assay::host
