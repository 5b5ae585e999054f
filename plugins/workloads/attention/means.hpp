// With equal weights an answer is the mean of the values that its query sees. Running sums give
// every one of them for the cost of reading the tensors.
#pragma once

#include <assay/tally.hpp>

#include "params/attention.hpp"

namespace assay::attention {

/// Compares every element, for the pattern `equal_weights`.
Tally compare_means(const Evidence& evidence, const AttentionParams& shape);

}  // namespace assay::attention
