// All that GEMM, convolution and attention need from an instruction set. Their loops are plain C++
// around these few functions. `Real` is what sums are kept in: float or double.
#pragma once

#include <array>
#include <span>

#include "kernels/cpu/isa.hpp"
#include "kernels/cpu/matrix.hpp"
#include "plugins/workloads/params/gemm.hpp"

namespace assay::cpu {

inline constexpr size_t tile_rows = 6;

template <class Real>
struct Rows {
  Real* first = nullptr;
  size_t step = 0;

  Real* operator[](size_t row) const { return first + row * step; }
  Rows from(size_t row, size_t column = 0) const { return {(*this)[row] + column, step}; }
};

/// One row of tiles: sums = a · b, or sums += a · b.
template <class Real>
struct Strip {
  size_t rows;  ///< At most tile_rows.
  size_t columns;
  size_t depth;
  Rows<const Real> a;
  Rows<const Real> b;  ///< Each of its "rows" is a panel, as `pack` makes them.
  Rows<Real> sums;
  bool accumulate;
  bool prefetch_a;  ///< Whether the rows after `a` come next, and are far away.
  /// Not 0 if b was not packed: the step between its rows. Then `columns` must be whole vectors.
  size_t b_step = 0;
  std::span<const std::byte> later_b{};  ///< Packed panels to prefetch, in the place of `a`.
};

/// A strip whose rows lie anywhere, and whose depth is `runs` runs of `length`.
template <class Real>
struct Patches {
  size_t rows;
  size_t columns;
  std::array<const Real*, tile_rows> a;
  std::array<Real*, tile_rows> sums;
  Rows<const Real> b;
  size_t b_step;  ///< Between the rows of a panel.
  size_t runs;
  size_t length;
  size_t a_run_step;
  size_t b_run_step;
  bool accumulate;
};

/// A whole product whose b is in L1, and row-major: sums = a · b. It has at least `small_rows`
/// rows and two vectors of columns.
struct SmallProduct {
  static constexpr size_t small_rows = 4;

  size_t rows;
  size_t columns;
  size_t depth;
  Rows<const float> a;
  Rows<const float> b;
  Rows<float> sums;
  const std::byte* next;  ///< Memory to prefetch meanwhile,
  size_t next_lines;      ///< at so many cache lines for each tile.
};

/// d = activation(alpha · factor · sums + beta · c + bias). A vector has a step of 0 on the axis
/// that it is repeated along.
struct Epilogue {
  Matrix d;
  Matrix c{};
  Matrix bias{};
  Matrix factor{};
  double alpha = 1;
  double beta = 0;
  Activation activation = Activation::none;

  bool only_stores() const {
    return alpha == 1 && !c && !bias && !factor && activation == Activation::none;
  }
};

/// A softmax that has seen only some of its scores.
template <class Real>
struct RunningSoftmax {
  Real largest;
  Real total;
};

template <class Real>
struct Primitives {
  size_t tile_columns;

  void (*multiply)(const Strip<Real>& strip);
  /// Converts a block of a matrix.
  void (*read)(const Matrix& from, size_t rows, size_t columns, Rows<Real> to);
  /// Cuts a block into panels of depth × tile_columns, back to back. Zeros fill the last.
  void (*pack)(const Matrix& from, size_t depth, size_t columns, Real* panels);
  /// Writes `count` elements of d from (row, column) on. It spoils `sums`, which may be d's own.
  void (*finish)(const Epilogue& epilogue, size_t row, size_t column, size_t count, Real* sums);
  /// Takes `count` more scores into a softmax of scale · score, and leaves their weights in their
  /// place. It may overwrite up to the next multiple of two tiles. Returns what the earlier
  /// weights shrink by.
  Real (*soften)(Real* scores, size_t count, Real scale, RunningSoftmax<Real>& softmax);
  void (*multiply_patches)(const Patches<Real>& patches);
  size_t lanes;
};

template <class Real>
Primitives<Real> primitives_for(Isa isa);

using SmallKernel = void (*)(const SmallProduct& product);
SmallKernel small_kernel_for(Isa isa);

}  // namespace assay::cpu
