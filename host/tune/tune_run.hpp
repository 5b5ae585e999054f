#pragma once

#include <string>

#include "host/pipeline/run.hpp"
#include "host/tune/options.hpp"

namespace assay::host {

/// `assay tune`, and `assay tune --replay FILE`. They return the exit status.
int tune_suites(Context& context, RunArguments arguments, const TuneOptions& options);
int tune_recording(Context& context, const std::string& file, const RunArguments& arguments,
                   const TuneOptions& options);

}  // namespace assay::host
