// How far rounding may move a correct kernel's answer on a stress pattern. sin(0.01 x) is well
// conditioned for x up to 100, but near 2^31 one rounding of x changes its answer completely.
#pragma once

#include "patterns.hpp"
#include "reference_call.hpp"

namespace assay::own {

/// One output of the reference after a change to its inputs. Empty if it cannot take the change.
using ChangedAnswer = std::function<std::vector<double>(const InputChange&)>;

/// For each element of `answer`, the error that can come from rounding the pattern's inputs in the
/// type `arithmetic`.
std::vector<double> errors_from_rounding(const ProblemSpec& spec, const Pattern& pattern,
                                         assay_dtype arithmetic, const std::vector<double>& answer,
                                         const ChangedAnswer& changed_answer);

}  // namespace assay::own
