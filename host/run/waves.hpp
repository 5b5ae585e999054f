// Which cases may be measured at the same time.
#pragma once

#include "host/plan/plan.hpp"

namespace assay::host {

using Wave = std::vector<const PlannedCase*>;

enum class Pace { in_turn, parallel };

/// In parallel, a wave has one case of each piece of hardware, and each one's cases keep their
/// order. A case with a peer runs alone, as its link may be the others' too.
std::vector<Wave> waves_of(const std::vector<const PlannedCase*>& cases, Pace pace);

}  // namespace assay::host
