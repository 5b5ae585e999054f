// With equal weights an answer is the mean of the values that its query sees. Running sums give
// every one of them for the cost of reading the tensors.
#pragma once

#include <vector>

#include <assay/tally.hpp>

#include "form.hpp"
#include "reference.hpp"

namespace assay::attention {

class Means {
 public:
  Means(const Evidence& evidence, const Form& form)
      : evidence_(evidence),
        form_(form),
        width_(form.kv_heads * form.head_dim),
        block_(std::max<uint64_t>(32768 / (form.heads * form.head_dim), 32)),
        key_blocks_(form.kv_seq / block_),
        before_(form.batch * (key_blocks_ + 1) * width_) {
    evidence.parallel(form.batch * key_blocks_, [&](uint64_t task) {
      const uint64_t item = task / key_blocks_;
      const uint64_t block = task % key_blocks_;
      add_values(item, block * block_, (block + 1) * block_, &before_[start_of(item, block + 1)]);
    });
    for (uint64_t item = 0; item < form.batch; ++item) {
      for (uint64_t at = start_of(item, 1); at < start_of(item + 1, 0); ++at) {
        before_[at] += before_[at - width_];
      }
    }
  }

  Tally compare() const {
    const uint64_t blocks = ceil_div(form_.seq, block_);
    const auto task = [&](uint64_t index, Tally& tally) {
      const uint64_t first = index % blocks * block_;
      compare_queries(index / blocks, first, std::min(first + block_, form_.seq), tally);
    };
    return tally_in_parallel(evidence_, o_tensor, form_.batch * blocks, task);
  }

 private:
  uint64_t start_of(uint64_t item, uint64_t block) const {
    return (item * (key_blocks_ + 1) + block) * width_;
  }

  void add_values(uint64_t item, uint64_t first_key, uint64_t end_key, double* sums) const {
    if (first_key == end_key) return;
    std::vector<double> values((end_key - first_key) * width_);
    evidence_.input(v_tensor, (item * form_.kv_seq + first_key) * width_, values);
    for (uint64_t key = 0; key < end_key - first_key; ++key) {
      for (uint64_t i = 0; i < width_; ++i) sums[i] += values[key * width_ + i];
    }
  }

  void compare_queries(uint64_t item, uint64_t first, uint64_t end, Tally& tally) const {
    const uint64_t start = (item * form_.seq + first) * form_.heads * form_.head_dim;
    std::vector<double> found((end - first) * form_.heads * form_.head_dim);
    evidence_.output(o_tensor, start, found);
    const Allowances allowed(form_, form_.keys_seen_by(end - 1), equal_weights);

    uint64_t keys = form_.keys_seen_by(first) / block_ * block_;
    const double* known = &before_[start_of(item, keys / block_)];
    std::vector<double> sums(known, known + width_);
    for (uint64_t query = first, at = 0; query < end; ++query) {
      add_values(item, keys, form_.keys_seen_by(query), sums.data());
      keys = form_.keys_seen_by(query);
      for (uint64_t head = 0; head < form_.heads; ++head) {
        const double* sum = &sums[form_.kv_head_of(head) * form_.head_dim];
        for (uint64_t i = 0; i < form_.head_dim; ++i, ++at) {
          const double mean = sum[i] / static_cast<double>(keys);
          tally.compare(start + at, found[at],
                        {mean, allowed.product + allowed.common * std::abs(mean)});
        }
      }
    }
  }

  const Evidence& evidence_;
  const Form& form_;
  uint64_t width_;  ///< The elements of one key's values, in all heads.
  uint64_t block_;  ///< The keys, or the queries, of one task.
  uint64_t key_blocks_;
  std::vector<double> before_;  ///< For each item and block, the sums of the values before it.
};

}  // namespace assay::attention
