// The loop nest of a matrix product, for GEMM and convolution. It is BLIS's with a and b exchanged,
// so that the innermost loop moves along the rows of a row-major output:
//
//   mc × kc of a   is fetched once, and stays in L3
//     kc × nc of b   is packed into panels, and stays in L2
//       6 × kc of a    stays in L1 while the panels stream past it
//
// Threads take separate parts of the output and pack for themselves. That repeats some packing,
// but needs no barrier, and every core reads panels from its own cache.
#pragma once

#include <assay/tensor.hpp>

#include "kernels/cpu/partition.hpp"
#include "kernels/cpu/primitives.hpp"

namespace assay::cpu {

/// What a product's operands need of a thread's scratch memory.
struct Needs {
  bool room_for_a;
  bool room_for_b;
  assay_dtype out_dtype;
};

/// `Operands` stands for one product of the batch:
///
///   Rows<const Real> a(Range rows, Range depth, Rows<Real> room);
///   const Real* b(Range depth, Range columns, Real* room);   // as Primitives::pack lays it out
///   Epilogue epilogue;
template <class Real>
class Nest {
 public:
  Nest(Isa isa, const Shape& shape, const Blocking& most, const Needs& needs, uint32_t threads)
      : primitives_(primitives_for<Real>(isa)),
        shape_(shape),
        grid_(choose_grid(shape, primitives_.tile_columns, threads)),
        staged_(needs.out_dtype != dtype_of<Real>) {
    const size_t width = primitives_.tile_columns;
    const size_t rows = ceil_div(ceil_div(shape.m, tile_rows), grid_.rows) * tile_rows;
    const size_t columns = ceil_div(ceil_div(shape.n, width), grid_.columns) * width;
    block_.kc = std::min(even_block(shape.k, most.kc, line), shape.k);
    const bool keeps_sums = staged_ && block_.kc < shape.k;
    block_.mc = even_block(rows, keeps_sums ? std::min(most.mc, stage_side) : most.mc, tile_rows);
    slab_ = keeps_sums ? even_block(columns, std::max(stage_side, most.nc), width) : columns;
    block_.nc = even_block(slab_, most.nc, width);

    a_step_ = odd_lines(block_.kc);
    stage_step_ = odd_lines(keeps_sums ? slab_ : block_.nc);
    b_offset_ = needs.room_for_a ? block_.mc * a_step_ : 0;
    stage_offset_ = b_offset_ + (needs.room_for_b ? round_up(block_.kc * block_.nc, line) : 0);
    scratch_ = stage_offset_ + (staged_ ? (keeps_sums ? block_.mc : tile_rows) * stage_step_ : 0);
  }

  const Primitives<Real>& primitives() const { return primitives_; }
  /// Blocks of b start at multiples of this depth, and of tile_columns.
  size_t block_depth() const { return block_.kc; }
  uint32_t threads() const { return grid_.threads; }
  size_t scratch_bytes() const { return grid_.threads * scratch_ * sizeof(Real); }

  /// `operands_of(index)` gives the Operands of one product.
  template <class OperandsOf>
  void run(uint32_t thread, std::byte* scratch, const OperandsOf& operands_of) const {
    Real* room = reinterpret_cast<Real*>(scratch) + thread * scratch_;
    const size_t cells = grid_.rows * grid_.columns;
    const Range parts = share_of(shape_.batch * cells, 1, grid_.threads, thread);
    for (size_t part = parts.first; part < parts.end(); ++part) {
      const auto operands = operands_of(part / cells);
      const Range rows = share_of(shape_.m, tile_rows, grid_.rows, part % cells / grid_.columns);
      const Range columns =
          share_of(shape_.n, primitives_.tile_columns, grid_.columns, part % grid_.columns);
      for (size_t j = columns.first; j < columns.end(); j += slab_) {
        for (size_t i = rows.first; i < rows.end(); i += block_.mc) {
          multiply_slab(operands, rows.piece(i, block_.mc), columns.piece(j, slab_), room);
        }
      }
    }
  }

 private:
  static constexpr size_t line = 64 / sizeof(Real);
  /// Sums for an output of another type wait in a square of about this side until they are whole.
  static constexpr size_t stage_side = 516;

  /// Rows that are an odd number of lines apart use all of a cache's sets.
  static size_t odd_lines(size_t elements) { return (ceil_div(elements, line) | 1U) * line; }

  template <class Operands>
  void multiply_slab(const Operands& operands, Range rows, Range slab, Real* room) const {
    for (size_t k = 0; k < shape_.k; k += block_.kc) {
      const Range depth = Range{0, shape_.k}.piece(k, block_.kc);
      const Rows<const Real> a = operands.a(rows, depth, {room, a_step_});
      for (size_t j = slab.first; j < slab.end(); j += block_.nc) {
        const Range columns = slab.piece(j, block_.nc);
        Strip<Real> strip{.rows = 0,
                          .columns = columns.count,
                          .depth = depth.count,
                          .a = a,
                          .b = {operands.b(depth, columns, room + b_offset_),
                                depth.count * primitives_.tile_columns},
                          .sums = {room + stage_offset_, stage_step_},
                          .accumulate = k > 0,
                          .prefetch_a = false};
        const Matrix& d = operands.epilogue.d;
        if (!staged_) {
          strip.sums = {d.from(rows.first, j).template as<Real>(), d.row_step};
        } else if (depth.count < shape_.k) {
          strip.sums.first += j - slab.first;
        }
        multiply_block(strip, operands.epilogue, rows, j, depth.end() == shape_.k);
      }
    }
  }

  void multiply_block(Strip<Real> strip, const Epilogue& epilogue, Range rows, size_t column,
                      bool last) const {
    const bool finishes = last && (staged_ || !epilogue.only_stores());
    const bool reuses_sums = staged_ && strip.depth == shape_.k;
    for (size_t row = rows.first; row < rows.end(); row += tile_rows) {
      strip.rows = std::min(tile_rows, rows.end() - row);
      strip.prefetch_a = row + tile_rows < rows.end();
      primitives_.multiply(strip);
      for (size_t i = 0; finishes && i < strip.rows; ++i) {
        primitives_.finish(epilogue, row + i, column, strip.columns, strip.sums[i]);
      }
      strip.a = strip.a.from(strip.rows);
      if (!reuses_sums) strip.sums = strip.sums.from(strip.rows);
    }
  }

  Primitives<Real> primitives_;
  Shape shape_;
  Grid grid_;
  bool staged_;
  Blocking block_{};
  size_t slab_ = 0;
  // A thread's scratch, in elements: a block of a, a block of b, and the stage.
  size_t a_step_ = 0;
  size_t b_offset_ = 0;
  size_t stage_offset_ = 0;
  size_t stage_step_ = 0;
  size_t scratch_ = 0;
};

}  // namespace assay::cpu
