#include "kv_cache.hpp"

#include <algorithm>

#include "inputs.hpp"

namespace assay::attention {

KvCache::KvCache(const Evidence& evidence, const AttentionParams& shape)
    : evidence_(evidence), shape_(shape) {
  const auto read = [&](size_t tensor, std::vector<uint32_t>& to) {
    to.resize(element_count(evidence.tensor(tensor)));
    evidence.raw_input(tensor, 0, to.size(), to.data());
  };
  if (shape.is_paged()) read(page_table_tensor, pages_);
  if (shape.is_uneven()) read(lengths_tensor(shape), lengths_);
}

uint64_t KvCache::start_of(uint64_t item, uint64_t key) const {
  const uint64_t width = shape_.kv_heads * shape_.head_dim;
  if (!shape_.is_paged()) return (item * shape_.kv_seq + key) * width;
  const uint64_t page = pages_[item * shape_.pages_per_sequence() + key / shape_.page_size];
  return (page * shape_.page_size + key % shape_.page_size) * width;
}

void KvCache::read_values(uint64_t item, uint64_t first_key, std::span<double> to) const {
  const uint64_t width = shape_.kv_heads * shape_.head_dim;
  for (uint64_t key = first_key; !to.empty();) {
    uint64_t keys = to.size() / width;
    if (shape_.is_paged()) keys = std::min(keys, shape_.page_size - key % shape_.page_size);
    evidence_.input(v_tensor, start_of(item, key), to.first(keys * width));
    to = to.subspan(keys * width);
    key += keys;
  }
}

}  // namespace assay::attention
