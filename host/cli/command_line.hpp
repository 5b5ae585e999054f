#pragma once

#include "common/words.hpp"

namespace assay::host {

/// All of the program. `words` start with its name. Returns the exit status.
int run_command_line(const Words& words);

}  // namespace assay::host
