// Which keys each sequence has, and where they lie: the lengths and the page table of one check.
#pragma once

#include <span>
#include <vector>

#include <assay/workload.hpp>

#include "params/attention.hpp"

namespace assay::attention {

class KvCache {
 public:
  KvCache(const Evidence& evidence, const AttentionParams& shape);

  uint64_t keys_seen_by(uint64_t item, uint64_t query) const {
    return shape_.keys_seen_by(query, lengths_.empty() ? shape_.kv_seq : lengths_[item]);
  }

  /// The index in k and v of a key's first element, in the first head.
  uint64_t start_of(uint64_t item, uint64_t key) const;

  /// Reads the values of all heads, for as many keys from `first_key` on as `to` holds.
  void read_values(uint64_t item, uint64_t first_key, std::span<double> to) const;

 private:
  const Evidence& evidence_;
  const AttentionParams& shape_;
  std::vector<uint32_t> pages_;
  std::vector<uint32_t> lengths_;
};

}  // namespace assay::attention
