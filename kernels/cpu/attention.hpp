// o = softmax(q · kᵀ / sqrt(head_dim)) · v, for each head.
#pragma once

#include <memory>

#include <assay/tensor.h>

#include "kernels/cpu/isa.hpp"
#include "kernels/cpu/kernel.hpp"

namespace assay::cpu {

/// Tensors are batch × seq × heads × head_dim. A causal mask is aligned to the last key.
struct Attention {
  size_t batch, heads, kv_heads, seq, kv_seq, head_dim;
  bool causal;
  assay_dtype dtype;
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
