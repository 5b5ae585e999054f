// What decoding's loops over memory and its steps on vectors share.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>

namespace assay::cpu {

inline constexpr size_t widest_vector = 16;

/// Heads of queries that share a head of keys, and go through registers together.
struct DecodeTile {
  size_t first_head;
  size_t heads;      ///< 1, 3 or 4.
  size_t offset;     ///< Of its head among a key's elements.
  size_t first_row;  ///< Among the rows of all tiles.

  size_t rows() const { return heads == 1 ? 1 : 4; }
};

/// A view of one sequence's running softmax. A weight is 2^(score - shift). A tile has a vector of
/// shifts and one of totals, whose lane i belongs to its row i % rows, as that of its scores does.
struct DecodeState {
  std::span<const DecodeTile> tiles;
  size_t head_dim;
  float* all_sums;
  float* statistics;

  float* sums(size_t tile, size_t row = 0) const {
    return all_sums + (tiles[tile].first_row + row) * head_dim;
  }
  float* shifts(size_t tile) const { return statistics + 2 * tile * widest_vector; }
  float* totals(size_t tile) const { return shifts(tile) + widest_vector; }

  [[gnu::noinline]] void raise_shift(size_t tile, size_t row, float shift) const {
    const float shrink = std::exp2(shifts(tile)[row] - shift);
    for (size_t lane = row; lane < widest_vector; lane += tiles[tile].rows()) {
      shifts(tile)[lane] = shift;
      totals(tile)[lane] *= shrink;
    }
    float* own = sums(tile, row);
    for (size_t i = 0; i < head_dim; ++i) own[i] *= shrink;
  }
};

/// Keys that lie one after another.
struct DecodeBlock {
  const float* queries;
  float* scores;  ///< Room for each row's, rounded up to the widest vector.
  const std::byte* keys;
  const std::byte* values;
  const std::byte* next_keys;
  size_t count;
  size_t stride;  ///< In elements.
};

struct DecodeSteps {
  size_t head_multiple;
  /// Clears the state, and makes `queries` of the heads in `q`.
  void (*start)(const DecodeState& state, const std::byte* q, float* queries);
  void (*add)(const DecodeState& state, const DecodeBlock& block);
  void (*finish)(const DecodeState& state, std::byte* o);
};

}  // namespace assay::cpu
