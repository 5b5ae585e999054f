#include "inputs.hpp"

#include <cmath>

#include <assay/random.hpp>
#include <assay/tensor.hpp>

#include "checking/narrowing.hpp"
#include "shuffle.hpp"

namespace assay::attention {
namespace {

/// Purposes of random numbers, apart from the indices of q, k and v.
enum : uint64_t { for_scores = 3, for_pages, for_lengths };

Shuffle page_order(const AttentionParams& shape, uint64_t seed) {
  return {shape.batch * shape.pages_per_sequence(), Random(seed, for_pages)};
}

/// Which of its sequence's keys lies in this row of k.
uint64_t key_in_row(const AttentionParams& shape, uint64_t seed, uint64_t row) {
  if (!shape.is_paged()) return row % shape.kv_seq;
  const uint64_t entry = page_order(shape, seed).inverse(row / shape.page_size);
  return entry % shape.pages_per_sequence() * shape.page_size + row % shape.page_size;
}

/// The timed lengths have one order for every seed: it decides how evenly a kernel's threads are
/// loaded, so another could make an honest kernel's time look false.
void fill_indices(const AttentionParams& shape, Pattern pattern, uint64_t seed,
                  const assay_elements& into) {
  const bool are_lengths = into.tensor == lengths_tensor(shape);
  const Shuffle order =
      are_lengths ? Shuffle(shape.batch, Random(pattern == random_scores ? 0 : seed, for_lengths))
                  : page_order(shape, seed);
  for (uint64_t i = 0; i < into.count; ++i) {
    const uint64_t place = order(into.first + i);
    static_cast<int32_t*>(into.data)[i] =
        static_cast<int32_t>(are_lengths ? shape.length_of_rank(place) : place);
  }
}

/// Sets the first element of each query and key, so that their product adds the same to all of a
/// row's scores: enough to overflow exp, or in other rows to make it zero.
void move_scores_far(const AttentionParams& shape, uint64_t seed, const assay_elements& into) {
  const double distance = shape.dtype == ASSAY_F64 ? 800 : 120;
  const double root = std::sqrt(distance * std::sqrt(static_cast<double>(shape.head_dim)));
  const Random random(seed, for_scores);
  for (uint64_t index = round_up(into.first, shape.head_dim); index < into.first + into.count;
       index += shape.head_dim) {
    const bool negative = into.tensor == q_tensor && random[index] % 2 == 1;
    plant(into, shape.dtype, index, negative ? -root : root);
  }
}

/// The first element of each query is positive, and that of a light key takes 40 to 60 off its
/// score. The values keep their signs, and lose most in a narrower type.
void weigh_few_keys(const AttentionParams& shape, uint64_t seed, const assay_elements& into) {
  if (into.tensor == v_tensor) {
    fill_random(into, shape.dtype, seed, [worst = WorstToRound()](uint32_t word, auto type) {
      return Integers{}(word, type) * worst(word, type);
    });
    return;
  }
  const Random random(seed, for_scores);
  const uint64_t first_heavy =
      shape.fewest_keys() - heavy_keys_reach + random.choose(0, heavy_keys_reach / 2 - heavy_keys);
  const uint64_t width = shape.kv_heads * shape.head_dim;
  const double light = -40 * std::sqrt(static_cast<double>(shape.head_dim));
  for (uint64_t index = round_up(into.first, shape.head_dim); index < into.first + into.count;
       index += shape.head_dim) {
    if (into.tensor == q_tensor) {
      plant(into, shape.dtype, index, Uniform{0.25, 1.25}(random[index], double{}));
    } else if (key_in_row(shape, seed, index / width) - first_heavy >= heavy_keys) {
      plant(into, shape.dtype, index, light);
    }
  }
}

}  // namespace

std::vector<Pattern> patterns_of(const AttentionParams& shape) {
  if (shape.dtype == ASSAY_F32 && shape.fewest_keys() > 1024) {
    return {random_scores, far_scores, few_heavy_keys, equal_weights};
  }
  return {random_scores, far_scores, equal_weights};
}

void fill_input(const AttentionParams& shape, Pattern pattern, uint64_t seed,
                const assay_elements& into) {
  if (into.tensor > v_tensor) return fill_indices(shape, pattern, seed, into);
  if (pattern == equal_weights) {
    fill_random(into, shape.dtype, seed, Integers{.density = into.tensor == q_tensor ? 0.0 : 1.0});
    return;
  }
  // Scores get a deviation of 1.7. Flatter weights would average every answer towards zero.
  fill_random(into, shape.dtype, seed, Uniform{into.tensor == v_tensor ? 1 : 2.25});
  if (pattern == far_scores && into.tensor != v_tensor) move_scores_far(shape, seed, into);
  if (pattern == few_heavy_keys) weigh_few_keys(shape, seed, into);
}

}  // namespace assay::attention
