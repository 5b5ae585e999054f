// o = softmax(q · kᵀ / sqrt(head_dim)) · v, for each head.
#pragma once

#include <algorithm>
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
  const int32_t* page_table;  ///< These two are null if the problem has none.
  const int32_t* lengths;

  size_t length_of(size_t item) const { return lengths != nullptr ? lengths[item] : kv_seq; }
  /// Its row in k and v, where a row holds all heads.
  size_t row_of_key(size_t item, size_t key) const {
    if (page_table == nullptr) return item * kv_seq + key;
    return page_table[item * pages_per_sequence() + key / page_size] * page_size + key % page_size;
  }
  /// How many of the `count` keys from `key` on lie in neighbouring rows.
  size_t neighbours_from(size_t key, size_t count) const {
    return page_table == nullptr ? count : std::min(count, page_size - key % page_size);
  }
};

/// The most queries and keys of a block.
struct AttentionBlocking {
  size_t queries;
  size_t keys;
};

std::unique_ptr<PlannedKernel> plan_attention(const Attention& attention, Isa isa,
                                              const AttentionBlocking& blocking, uint32_t threads);

}  // namespace assay::cpu
