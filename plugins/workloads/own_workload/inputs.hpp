// The inputs of a suite's own workload. Constants and files are given exactly as they are: they
// may be indices, a triangular matrix or a recorded answer, which no change would leave valid.
// Only a fill that says `vary` has every element moved a little, in the last pattern.
#pragma once

#include "patterns.hpp"

namespace assay::own {

void fill_input(const TensorSpec& tensor, const Pattern& pattern, uint64_t seed,
                const assay_elements& into);

}  // namespace assay::own
