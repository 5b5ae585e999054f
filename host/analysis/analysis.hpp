// From the journal to results. It is a pure function of the journal.
#pragma once

#include "host/results/journal.hpp"
#include "host/results/result.hpp"

namespace assay::host {

RunResults analyse(RecordedRun recorded);

}  // namespace assay::host
