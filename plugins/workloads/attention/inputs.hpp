// Attention's patterns of input: which of them a problem needs, and their elements.
#pragma once

#include <vector>

#include <assay/workload.h>

#include "params/attention.hpp"

namespace assay::attention {

/// The tensors, in order. Not every problem has a page table, or lengths.
enum : size_t { q_tensor, k_tensor, v_tensor, page_table_tensor };
inline size_t lengths_tensor(const AttentionParams& shape) { return shape.is_paged() ? 4 : 3; }
inline size_t o_tensor(const AttentionParams& shape) {
  return lengths_tensor(shape) + (shape.is_uneven() ? 1 : 0);
}

enum Pattern {
  random_scores,
  /// A row's scores all lie beyond the range of exp, so its largest must be taken off first.
  far_scores,
  /// Over many keys the errors of TF32 average away. Here a short run of keys has all the weight.
  few_heavy_keys,
  /// Random scores leave most keys too light to be missed. With q = 0 and v = 1 or -1, every key
  /// weighs the same, and one too few or too many shows in any row.
  equal_weights
};

constexpr uint64_t heavy_keys = 16;
/// They start within this many keys of the last one that every query sees, but not within half as
/// many, where a kernel may have other code for its last block.
constexpr uint64_t heavy_keys_reach = 256;

std::vector<Pattern> patterns_of(const AttentionParams& shape);

void fill_input(const AttentionParams& shape, Pattern pattern, uint64_t seed,
                const assay_elements& into);

}  // namespace assay::attention
