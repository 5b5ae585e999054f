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

#include "kernels/cpu/micro_kernel.hpp"

namespace assay::cpu {

/// What a product's operands need of a thread's scratch memory.
struct Needs {
  bool room_for_a;
  bool room_for_b;
  assay_dtype out_dtype;
};

/// A block of b, as a Strip takes it.
template <class Real>
struct Panels {
  Rows<const Real> panels;
  size_t step = 0;
};

/// `Operands` stands for one product of the batch:
///
///   Rows<const Real> a(Range rows, Range steps, Rows<Real> room);
///   Panels<Real> b(Range steps, Range columns, Real* room);
///   std::span<const Real> packed_b(Range steps, Range columns);  // Empty if `b` packs it.
///   Range first_run(Range rows, Range steps);  // Rows before it are all zeros in those steps.
///   const Matrix& d();
///   bool only_stores();   // Whether the sums are the answer.
///   void finish(size_t row, Range columns, Real* sums);
template <class Real>
class Nest {
 public:
  /// `most.kc` counts words.
  Nest(const Arithmetic& arithmetic, const Shape& shape, const Blocking& most, const Needs& needs,
       uint32_t threads)
      : kernel_(arithmetic),
        k_(shape.k),
        grid_(choose_grid(shape, kernel_.rows, kernel_.columns, threads)),
        staged_(dtype_bytes(needs.out_dtype) != sizeof(Real)) {
    const size_t height = kernel_.rows;
    const size_t width = kernel_.columns;
    const size_t rows = ceil_div(ceil_div(shape.m, height), grid_.rows) * height;
    const size_t columns = ceil_div(ceil_div(shape.n, width), grid_.columns) * width;
    const size_t words = kernel_.packer.words(k_);
    const size_t depth = std::min(even_block(words, most.kc, line), words);
    block_.kc = depth * kernel_.packer.word_steps();
    const bool keeps_sums = staged_ && depth < words;
    block_.mc = even_block(rows, keeps_sums ? std::min(most.mc, stage_side) : most.mc, height);
    slab_ = keeps_sums ? even_block(columns, std::max(stage_side, most.nc), width) : columns;
    block_.nc = even_block(slab_, most.nc, width);

    a_step_ = odd_lines(depth);
    stage_step_ = odd_lines(keeps_sums ? slab_ : block_.nc);
    b_offset_ = needs.room_for_a ? block_.mc * a_step_ : 0;
    stage_offset_ = b_offset_ + (needs.room_for_b ? round_up(depth * block_.nc, line) : 0);
    scratch_ = stage_offset_ + (staged_ ? (keeps_sums ? block_.mc : height) * stage_step_ : 0);
  }

  const MicroKernel<Real>& kernel() const { return kernel_; }
  const Grid& grid() const { return grid_; }
  /// Blocks of b start at multiples of this many steps, and of the tile's columns.
  size_t block_depth() const { return block_.kc; }
  /// Of one thread.
  size_t scratch_bytes() const { return scratch_ * sizeof(Real); }

  /// Makes any part of the output.
  template <class Operands>
  void multiply(const Operands& operands, Range rows, Range columns, std::byte* scratch) const {
    for (size_t j = columns.first; j < columns.end(); j += slab_) {
      for (size_t i = rows.first; i < rows.end(); i += block_.mc) {
        multiply_slab(operands, rows.piece(i, block_.mc), columns.piece(j, slab_),
                      reinterpret_cast<Real*>(scratch));
      }
    }
  }

 private:
  static constexpr size_t line = 64 / sizeof(Real);
  /// Sums for an output of another size wait in a square of about this side until they are whole.
  /// Both operands are packed again for each square.
  static constexpr size_t stage_side = 1032;

  /// Rows that are an odd number of lines apart use all of a cache's sets.
  static size_t odd_lines(size_t elements) { return (ceil_div(elements, line) | 1U) * line; }

  template <class Operands>
  void multiply_slab(const Operands& operands, Range rows, Range slab, Real* room) const {
    for (size_t k = 0; k < k_; k += block_.kc) {
      const Range steps = Range{0, k_}.piece(k, block_.kc);
      const Rows<const Real> a = operands.a(rows, steps, {room, a_step_});
      for (size_t j = slab.first; j < slab.end(); j += block_.nc) {
        const Range columns = slab.piece(j, block_.nc);
        const Panels<Real> b = operands.b(steps, columns, room + b_offset_);
        Strip<Real> strip{.rows = 0,
                          .columns = columns.count,
                          .depth = kernel_.packer.words(steps.count),
                          .a = a,
                          .b = b.panels,
                          .sums = {room + stage_offset_, stage_step_},
                          .accumulate = k > 0,
                          .prefetch_a = false,
                          .b_step = b.step};
        if (!staged_) {
          const Matrix& d = operands.d();
          strip.sums = {d.as<Real>() + rows.first * d.row_step + j, d.row_step};
        } else if (steps.count < k_) {
          strip.sums.first += j - slab.first;
        }
        const bool ends_slab = columns.end() == slab.end();
        const Range next_steps = ends_slab ? Range{0, k_}.piece(steps.end(), block_.kc) : steps;
        const Range next_columns = slab.piece(ends_slab ? slab.first : columns.end(), block_.nc);
        multiply_block(strip, operands, rows, columns, steps,
                       std::as_bytes(operands.packed_b(next_steps, next_columns)));
      }
    }
  }

  template <class Operands>
  void multiply_block(Strip<Real> strip, const Operands& operands, Range rows, Range columns,
                      Range steps, std::span<const std::byte> next_b) const {
    const bool finishes = steps.end() == k_ && (staged_ || !operands.only_stores());
    const bool reuses_sums = staged_ && steps.count == k_;
    const bool whole_tiles = kernel_.takes_whole_tiles();
    const bool skips_zeros = strip.accumulate && !finishes && !whole_tiles;
    const Rows<const Real> a = strip.a;
    const Rows<Real> sums = strip.sums;
    for (Range run{rows.first, 0}; run.end() < rows.end();) {
      run = rows.piece(run.end(), rows.count);
      if (skips_zeros) run = operands.first_run(run, steps);
      for (size_t row = run.first; row < run.end(); row += strip.rows) {
        const size_t rest = run.end() - row;
        strip.rows = whole_tiles ? std::min(rest, kernel_.rows) : strip_rows(rest, kernel_.rows);
        strip.a = a.from(row - rows.first);
        strip.sums = reuses_sums ? sums : sums.from(row - rows.first);
        strip.prefetch_a = rest > strip.rows;
        strip.later_b = next_b.first(next_b.size() * strip.rows / (rows.end() - row));
        next_b = next_b.subspan(strip.later_b.size());
        kernel_.multiply(strip);
        for (size_t i = 0; finishes && i < strip.rows; ++i) {
          operands.finish(row + i, columns, strip.sums[i]);
        }
      }
    }
  }

  MicroKernel<Real> kernel_;
  size_t k_;
  Grid grid_;
  bool staged_;
  Blocking block_{};
  size_t slab_ = 0;
  // A thread's scratch, in words: a block of a, a block of b, and the stage.
  size_t a_step_ = 0;
  size_t b_offset_ = 0;
  size_t stage_offset_ = 0;
  size_t stage_step_ = 0;
  size_t scratch_ = 0;
};

}  // namespace assay::cpu
