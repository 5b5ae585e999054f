#pragma once

#include "host/results/result.hpp"

namespace assay::host {

/// Takes host names, UUIDs and paths out of a run, from its fields and from within its texts. Of a
/// path in a text, the file's own name stays.
void anonymize(RunResults& results);

}  // namespace assay::host
