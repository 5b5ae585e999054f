// Which knobs matter, from the candidates that a search has timed.
#pragma once

#include <vector>

#include "host/results/result.hpp"

namespace assay::host {

/// For each solution with two or more knobs that vary, and more candidates than one beyond their
/// number: its knobs, the largest effect first.
std::vector<KnobEffect> knob_effects(const Contest& contest);

}  // namespace assay::host
