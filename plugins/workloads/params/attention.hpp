// The parameters of `attention`: o = softmax(q k / sqrt(head_dim)) v, for each head.
#pragma once

#include <vector>

#include <assay/schema.hpp>
#include <assay/tensor.h>

namespace assay {

struct AttentionParams {
  /// The schema. Each member has the name of its field.
  static std::vector<Field> fields();
  explicit AttentionParams(const Value& params);

  /// In a sequence of `length` keys. A causal mask is aligned to the last of them.
  uint64_t keys_seen_by(uint64_t query, uint64_t length) const {
    return causal ? query + 1 + length - seq : length;
  }
  /// The fewest keys that any query sees.
  uint64_t fewest_keys() const { return keys_seen_by(0, min_kv_seq); }
  uint64_t kv_head_of(uint64_t head) const { return head / (heads / kv_heads); }

  /// Whether there is a tensor `page_table`, and k and v are pages.
  bool is_paged() const { return page_size != 0; }
  uint64_t pages_per_sequence() const { return (kv_seq - 1) / page_size + 1; }

  /// Whether there is a tensor `lengths`.
  bool is_uneven() const { return min_kv_seq < kv_seq; }
  /// The lengths in rising order, which is not their order in the batch.
  uint64_t length_of_rank(uint64_t rank) const;

  bool is_dense() const { return !is_paged() && !is_uneven(); }
  /// Throws Unsupported unless it is, for a solution that knows neither pages nor lengths.
  void require_dense() const;

  assay_dtype dtype;
  uint64_t batch, heads, kv_heads, seq, kv_seq, head_dim, min_kv_seq, page_size;
  bool causal;
};

}  // namespace assay
