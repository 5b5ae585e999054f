// A micro-kernel, with the packing that feeds it. It is all that the loop nest knows of arithmetic.
#pragma once

#include <type_traits>

#include "kernels/cpu/packer.hpp"

namespace assay::cpu {

/// `Real` is double for f64 sums, and otherwise float. Without a unit, a word is one Real.
template <class Real>
struct MicroKernel {
  explicit MicroKernel(const Arithmetic& arithmetic)
      : primitives(primitives_for<Real>(arithmetic.isa)),
        packer(arithmetic),
        unit(arithmetic.unit),
        rows(unit ? unit->tile_rows : tile_rows),
        columns(unit ? unit->tile_columns : primitives.tile_columns),
        multiply(primitives.multiply) {
    if constexpr (std::is_same_v<Real, float>) {
      if (unit) multiply = unit->multiply;
    }
  }

  bool takes_whole_tiles() const { return unit && unit->word_grain > 1; }

  /// Whether the rows of a, each of `steps` values, are rows of words as they lie.
  bool reads_in_place(const Matrix& a, size_t steps) const {
    if (a.column_step != 1 || a.dtype != (unit ? unit->dtype : dtype_of<Real>)) return false;
    const size_t per_word = packer.word_steps();
    return per_word * dtype_bytes(a.dtype) == sizeof(Real) && !takes_whole_tiles() &&
           steps % per_word == 0 && a.row_step % per_word == 0;
  }

  void pack_rows(const Operand& from, Range lines, Range steps, Rows<Real> to) const {
    if constexpr (std::is_same_v<Real, float>) {
      packer.pack_rows(from, lines, steps, to);
    } else {
      primitives.read(from.from(lines.first, steps.first), lines.count, steps.count, to);
    }
  }

  void pack_panels(const Operand& from, Range lines, Range steps, Real* to) const {
    if constexpr (std::is_same_v<Real, float>) {
      if (unit || is_narrow(from.values.dtype)) {
        return packer.pack_panels(from, lines, steps, columns, to);
      }
    }
    primitives.pack(from.from(lines.first, steps.first).transposed(), steps.count, lines.count, to);
  }

  Primitives<Real> primitives;
  Packer packer;
  std::optional<Unit> unit;
  size_t rows;  ///< Of a tile.
  size_t columns;
  void (*multiply)(const Strip<Real>& strip);
};

}  // namespace assay::cpu
