// The steps from a command line to a plan that `run` and `validate` share.
#pragma once

#include "host/cli/commands.hpp"

namespace assay::host {

/// Each suite that the command line names or describes.
std::vector<Suite> read_suites(const SuiteArguments& arguments, Diagnostics& diagnostics);

/// Logs the warnings, and each plugin that was refused. Then throws InputError if there are errors.
void report_diagnostics(const Diagnostics& diagnostics, const Registry& registry);

}  // namespace assay::host
