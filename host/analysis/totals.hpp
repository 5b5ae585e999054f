// Adding the times of a total's parts.
#pragma once

#include "host/results/result.hpp"

namespace assay::host {

/// Each part counts with its contest's winner. The interval's ends are the sums of theirs, as the
/// parts of one run share the machine's drift.
void add_up(Total& total, const std::vector<Contest>& contests);

}  // namespace assay::host
