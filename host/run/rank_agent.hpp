// What a launcher starts for each rank. It supervises the rank's worker on that node, so it runs no
// plugin code, can say how the worker died, and kills it once the supervisor is gone.
#pragma once

#include <string>

namespace assay::host {

/// Serves until the supervisor hangs up. Throws Failed if it cannot reach it.
void serve_rank(const std::string& node);

}  // namespace assay::host
