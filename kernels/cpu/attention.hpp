// o = softmax(q · kᵀ / sqrt(head_dim)) · v, for each head.
#pragma once

#include <memory>

#include "kernels/cpu/isa.hpp"
#include "kernels/cpu/kernel.hpp"
#include "plugins/workloads/params/attention.hpp"

namespace assay::cpu {

/// Tensors are batch × seq × heads × head_dim.
struct Attention : AttentionParams {
  std::byte* q;
  std::byte* k;
  std::byte* v;
  std::byte* o;
};

/// The most queries and keys of a block.
struct AttentionBlocking {
  size_t queries;
  size_t keys;
};

std::unique_ptr<PlannedKernel> plan_attention(const Attention& attention, Isa isa,
                                              const AttentionBlocking& blocking, uint32_t threads);

}  // namespace assay::cpu
