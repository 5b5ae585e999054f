// What a product with few rows needs from an instruction set: dot products of lines as they lie.
#pragma once

#include "kernels/cpu/primitives.hpp"

namespace assay::cpu {

inline constexpr size_t dot_rows = 3;
inline constexpr size_t dot_lines = 4;

using LineScales = std::array<const float*, dot_lines>;

/// Up to `dot_rows` rows of a, by `dot_lines` lines of b.
struct Dots {
  size_t rows;
  size_t depth;
  Rows<const float> a;
  assay_dtype dtype;  ///< Of b: f32, f16, bf16 or i8.
  std::array<const std::byte*, dot_lines> b;
  /// A row for each line, and in it one for each `block` steps. `phase` steps of the first are
  /// past.
  Rows<const float> scales;
  size_t block;
  size_t phase;
  float* sums;  ///< A vector for each row and line, which is added to.
};

struct DotPrimitives {
  size_t lanes;

  void (*add)(const Dots& dots);
  /// Adds up the lanes of each of `count` vectors, and clears them. With `integers` the lanes are
  /// whole, and a total is the bits of an i32.
  void (*add_up)(float* vectors, size_t count, bool integers, float* totals);
};

DotPrimitives dot_primitives_for(Isa isa);

}  // namespace assay::cpu
