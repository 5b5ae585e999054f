// Dot products of floats with 4-bit weights, in AVX2's integer instructions.
//
// To make a float of each weight takes longer than memory does to deliver it. So a row of a is
// *split* instead, once: a few neighbours share a power of two, and each becomes a whole multiple
// of it, written in 2 to 4 signed bytes, its *digits*. One instruction multiplies 32 digits by 32
// weights. The few values with bits below their last digit leave a *residual*, which is multiplied
// as a float. Nothing of a is rounded away.
#pragma once

#include <vector>

#include "kernels/cpu/dots.hpp"
#include "kernels/cpu/operand.hpp"

namespace assay::cpu {

class NibbleDots {
 public:
  NibbleDots(const Operand& b, size_t k, Isa isa);

  /// The steps of each line that it does, which may be none. The caller does the others.
  size_t depth() const { return depth_; }
  /// Of a split row: a whole number of cache lines.
  size_t row_bytes() const;

  /// False if the row is not finite, or would leave too many residuals.
  bool split(const float* a, std::byte* row) const;

  /// Whether `multiply` reads no more scales than a line has.
  bool reads_only_own_scales() const { return run_ == 128; }
  /// Each line's scales include widened_unit, and unless the above is true 8 more floats follow.
  void multiply(const std::byte* row, const std::array<const std::byte*, dot_lines>& lines,
                const LineScales& scales, float* totals) const;

 private:
  struct Kernels;

  /// The scales of the 8 lanes of a chunk of steps.
  struct ChunkScales {
    std::array<int32_t, 8> after_first;
    size_t first;
  };

  size_t most_residuals() const { return depth_ / 96; }

  assay_dtype dtype_;
  size_t block_;
  size_t run_ = 0;  ///< Every run of this many steps has one scale: 16, 32 or 128.
  size_t depth_ = 0;
  std::vector<ChunkScales> chunks_;
  std::vector<float> weights_;  ///< Of the low nibble of each byte, and then of the high one.
};

}  // namespace assay::cpu
