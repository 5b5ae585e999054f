// A virtual machine may keep one speed for a whole run, and have another in the next. So the day's
// rounds of each case are cached, and those at other speeds widen its interval.
#pragma once

#include "host/results/case.hpp"
#include "host/results/round.hpp"

namespace assay::host {

/// Sets the round's `other_speeds_ns`, and adds the round to the cache.
void recall_other_speeds(const Case& about, Round& round);

}  // namespace assay::host
