// Attention for one query of each sequence, which is a pass through the cache of keys and values.
#pragma once

#include "kernels/cpu/attention.hpp"

namespace assay::cpu {

/// Whether `plan_decode` has a kernel for it.
bool can_decode(const AttentionParams& shape, Isa isa);

/// It takes at most `most_keys` at a time.
std::unique_ptr<PlannedKernel> plan_decode(const Attention& attention, Isa isa, size_t most_keys,
                                           uint32_t threads);

}  // namespace assay::cpu
