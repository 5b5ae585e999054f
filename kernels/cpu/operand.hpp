// One of the two factors of a matrix product, with its scales if it is quantised.
#pragma once

#include "kernels/cpu/matrix.hpp"

namespace assay::cpu {

/// Its rows are *lines*, which run along k: the rows of a, or the columns of b. Two values of 4
/// bits are one element of `values`, so only even steps along k have an address.
struct Operand {
  Matrix values;
  Matrix scales{};   ///< A row for each line.
  size_t block = 0;  ///< The steps that share a scale. With 0 all do, and the epilogue applies it.

  bool has_nibbles() const { return dtype_bits(values.dtype) == 4; }
  bool has_line_scales() const { return scales && block == 0; }

  Matrix from(size_t line, size_t step) const {
    return values.from(line, has_nibbles() ? step / 2 : step);
  }
};

}  // namespace assay::cpu
