// What quantised operands need from an instruction set.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/cpu/operand.hpp"
#include "kernels/cpu/partition.hpp"
#include "kernels/cpu/primitives.hpp"

namespace assay::cpu {

/// The whole number that each code of a 4-bit type stands for. Those of f4e2m1 are doubled.
inline const std::array<int8_t, 16>& nibble_values(assay_dtype packed) {
  static constexpr std::array<int8_t, 16> i4{0,  1,  2,  3,  4,  5,  6,  7,
                                             -8, -7, -6, -5, -4, -3, -2, -1};
  static constexpr std::array<int8_t, 16> f4{0, 1,  2,  3,  4,  6,  8,  12,
                                             0, -1, -2, -3, -4, -6, -8, -12};
  return packed == ASSAY_I4X2 ? i4 : f4;
}

/// What the values that `widen` makes must be multiplied by.
constexpr float widened_unit(assay_dtype dtype) {
  if (dtype == ASSAY_F4E2M1X2) return 0.5F;
  return dtype == ASSAY_F8E4M3 ? 256 : 1;
}

/// The most lines, and steps along k, that are dequantised at once.
inline constexpr size_t piece_lines = 64;
inline constexpr size_t piece_steps = 256;

struct Decoders {
  /// Gives a block whose rows are contiguous a type that vectors can be loaded from: i8 for 4 bits
  /// and f16 for a float of 8, with `columns` values to a row of `room`. Other types stay in place.
  Matrix (*widen)(const Matrix& from, size_t rows, size_t columns, std::byte* room);
  /// Converts `count` contiguous scales, and multiplies them by `unit`.
  void (*read_scales)(const Matrix& from, size_t count, float unit, float* to);
  /// The values of a piece of a narrow operand, times the scales of their blocks. A row of `to` is
  /// what a stored row is: a line, or else one step of all the lines.
  void (*dequantise)(const Operand& from, Range lines, Range steps, Rows<float> to);
  /// Makes floats of a row of sums if they are of i32, and applies the scales of whole lines.
  void (*rescale)(const Operand& a, const Operand& b, size_t row, Range columns, bool integers,
                  float* sums);
};

Decoders decoders_for(Isa isa);

}  // namespace assay::cpu
