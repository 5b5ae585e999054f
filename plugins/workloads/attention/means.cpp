#include "means.hpp"

#include <algorithm>
#include <vector>

#include "inputs.hpp"
#include "kv_cache.hpp"
#include "reference.hpp"

namespace assay::attention {
namespace {

class Means {
 public:
  Means(const Evidence& evidence, const AttentionParams& shape)
      : evidence_(evidence),
        shape_(shape),
        cache_(evidence, shape),
        width_(shape.kv_heads * shape.head_dim),
        block_(std::max<uint64_t>(32768 / (shape.heads * shape.head_dim), 32)),
        key_blocks_(shape.kv_seq / block_),
        before_(shape.batch * (key_blocks_ + 1) * width_) {
    evidence.parallel(shape.batch * key_blocks_, [&](uint64_t task) {
      const uint64_t item = task / key_blocks_;
      const uint64_t block = task % key_blocks_;
      add_values(item, block * block_, (block + 1) * block_, &before_[start_of(item, block + 1)]);
    });
    for (uint64_t item = 0; item < shape.batch; ++item) {
      for (uint64_t at = start_of(item, 1); at < start_of(item + 1, 0); ++at) {
        before_[at] += before_[at - width_];
      }
    }
  }

  Tally compare() const {
    const uint64_t blocks = ceil_div(shape_.seq, block_);
    const auto task = [&](uint64_t index, Tally& tally) {
      const uint64_t first = index % blocks * block_;
      compare_queries(index / blocks, first, std::min(first + block_, shape_.seq), tally);
    };
    return tally_in_parallel(evidence_, o_tensor(shape_), shape_.batch * blocks, task);
  }

 private:
  uint64_t start_of(uint64_t item, uint64_t block) const {
    return (item * (key_blocks_ + 1) + block) * width_;
  }

  void add_values(uint64_t item, uint64_t first_key, uint64_t end_key, double* sums) const {
    if (first_key == end_key) return;
    std::vector<double> values((end_key - first_key) * width_);
    cache_.read_values(item, first_key, values);
    for (uint64_t key = 0; key < end_key - first_key; ++key) {
      for (uint64_t i = 0; i < width_; ++i) sums[i] += values[key * width_ + i];
    }
  }

  void compare_queries(uint64_t item, uint64_t first, uint64_t end, Tally& tally) const {
    const uint64_t start = (item * shape_.seq + first) * shape_.heads * shape_.head_dim;
    std::vector<double> found((end - first) * shape_.heads * shape_.head_dim);
    evidence_.output(o_tensor(shape_), start, found);
    const Allowances allowed(shape_, cache_.keys_seen_by(item, end - 1), equal_weights);

    uint64_t keys = cache_.keys_seen_by(item, first) / block_ * block_;
    const double* known = &before_[start_of(item, keys / block_)];
    std::vector<double> sums(known, known + width_);
    for (uint64_t query = first, at = 0; query < end; ++query) {
      add_values(item, keys, cache_.keys_seen_by(item, query), sums.data());
      keys = cache_.keys_seen_by(item, query);
      for (uint64_t head = 0; head < shape_.heads; ++head) {
        const double* sum = &sums[shape_.kv_head_of(head) * shape_.head_dim];
        for (uint64_t i = 0; i < shape_.head_dim; ++i, ++at) {
          const double mean = sum[i] / static_cast<double>(keys);
          tally.compare(start + at, found[at],
                        {mean, allowed.product + allowed.common * std::abs(mean)});
        }
      }
    }
  }

  const Evidence& evidence_;
  const AttentionParams& shape_;
  KvCache cache_;
  uint64_t width_;  ///< The elements of one key's values, in all heads.
  uint64_t block_;  ///< The keys, or the queries, of one task.
  uint64_t key_blocks_;
  std::vector<double> before_;  ///< For each item and block, the sums of the values before it.
};

}  // namespace

Tally compare_means(const Evidence& evidence, const AttentionParams& shape) {
  return Means(evidence, shape).compare();
}

}  // namespace assay::attention
