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

  /// A causal mask is aligned to the last key.
  uint64_t keys_seen_by(uint64_t query) const { return causal ? query + 1 + kv_seq - seq : kv_seq; }
  uint64_t kv_head_of(uint64_t head) const { return head / (heads / kv_heads); }

  assay_dtype dtype;
  uint64_t batch, heads, kv_heads, seq, kv_seq, head_dim;
  bool causal;
};

}  // namespace assay
