// A product with few rows is bound by reading b, so b is not packed. Its lines are read four at a
// time, from the four quarters of a block of nc: streams that lie far apart keep more misses in
// flight than neighbours do. They go kc steps at a time, which stay in L1 for all the rows of a.
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "kernels/cpu/dots.hpp"
#include "kernels/cpu/gemm_method.hpp"
#include "kernels/cpu/nibble_dots.hpp"

namespace assay::cpu {
namespace {

class SkinnyGemm : public GemmMethod {
 public:
  SkinnyGemm(const Gemm& gemm, const GemmOptions& options, uint32_t threads)
      : primitives_(primitives_for<float>(options.arithmetic.isa)),
        decoders_(decoders_for(options.arithmetic.isa)),
        dots_(dot_primitives_for(options.arithmetic.isa)),
        packer_({options.arithmetic.isa}),
        grid_(choose_grid(gemm.shape, gemm.shape.m, 16, threads)),
        m_(gemm.shape.m),
        k_(gemm.shape.k),
        integers_(gemm.sum_dtype == ASSAY_I32),
        kc_(even_block(
            k_, integers_ ? std::min(options.blocking.kc, exact_steps) : options.blocking.kc, 64)),
        nc_(even_block(ceil_div(gemm.shape.n, grid_.columns) + 16, options.blocking.nc, 16)),
        pass_(even_block(k_, std::max(pass_elements / m_, kc_), kc_)),
        blocks_(gemm.b.block == 0 ? 1 : ceil_div(k_, gemm.b.block)),
        scale_bytes_(dtype_bytes(gemm.b.scales.dtype)),
        a_step_((ceil_div(k_, 16) | 1U) * 16),
        scales_step_(round_up(blocks_ + 8, 16)),
        // A sum of 2^14 products of 8 bits by 4 is exact in f32.
        nibbles_(gemm.b, integers_ && k_ > 1 << 14 ? 0 : k_, options.arithmetic.isa),
        split_bytes_(nibbles_.row_bytes()) {}

  const Grid& grid() const override { return grid_; }
  size_t scratch_bytes() const override {
    return sizeof(float) *
               (m_ * (a_step_ + nc_) + dot_lines * (16 * 2 * m_ + scales_step_ + kc_ / 2)) +
           m_ * split_bytes_;
  }

  void multiply(const Gemm& gemm, Range rows, Range columns, std::byte* scratch) const override {
    Work work = lay_out(gemm, rows.count, reinterpret_cast<float*>(scratch));
    packer_.pack_rows(gemm.a, rows, {0, k_}, work.a);
    work.split_depth = nibbles_.depth();
    for (size_t i = 0; i < rows.count && work.split_depth > 0; ++i) {
      if (!nibbles_.split(work.a[i], work.split + i * split_bytes_)) work.split_depth = 0;
    }
    std::fill_n(work.vectors, rows.count * dot_lines * dots_.lanes, 0.0F);
    for (size_t j = 0; j < dot_lines; ++j) work.scales[j][0] = widened_unit(gemm.b.values.dtype);

    for (size_t j = columns.first; j < columns.end(); j += nc_) {
      const Range block = columns.piece(j, nc_);
      const size_t quarter = ceil_div(block.count, dot_lines);
      std::memset(work.sums.first, 0, rows.count * nc_ * sizeof(float));
      for (size_t first = 0; work.split_depth > 0 && first < quarter; ++first) {
        multiply_nibbles(work, {block, first, quarter});
      }
      for (size_t k = work.split_depth; k < k_; k += pass_) {
        for (size_t first = 0; first < quarter; ++first) {
          multiply_floats(work, {block, first, quarter}, Range{0, k_}.piece(k, pass_));
        }
      }
      for (size_t i = 0; i < rows.count; ++i) {
        finish_row(gemm, primitives_, decoders_, rows.first + i, block, work.sums[i]);
      }
    }
  }

 private:
  /// Products of i8 are added in f32, which is exact for 1024 of them in each lane.
  static constexpr size_t exact_steps = 2048;
  /// So much of a stays in L2 while a block of b passes. A longer product takes several passes.
  static constexpr size_t pass_elements = 48 << 10;

  struct Work {
    const Gemm& gemm;
    size_t rows;
    Rows<float> a;
    Rows<float> sums;
    float* vectors;
    float* totals;
    Rows<float> scales;
    std::byte* widened;
    std::byte* split;    ///< The rows of a, for NibbleDots,
    size_t split_depth;  ///< which does the steps up to this one.
  };

  /// One from each quarter of a block. Those past its end stand for its last, and are dropped.
  struct Lines {
    Range block;
    size_t first;
    size_t quarter;

    size_t place(size_t j) const { return first + j * quarter; }
    size_t operator[](size_t j) const { return block.first + std::min(place(j), block.count - 1); }
  };

  Work lay_out(const Gemm& gemm, size_t rows, float* room) const {
    const auto take = [&](size_t count) { return std::exchange(room, room + count); };
    return {gemm,
            rows,
            {take(m_ * a_step_), a_step_},
            {take(m_ * nc_), nc_},
            take(m_ * dot_lines * 16),
            take(m_ * dot_lines * 16),
            {take(dot_lines * scales_step_), scales_step_},
            reinterpret_cast<std::byte*>(take(dot_lines * kc_ / 2)),
            reinterpret_cast<std::byte*>(room),
            0};
  }

  /// Those of a later line are prefetched, as they come too slowly for the processor to see a
  /// stream.
  [[gnu::always_inline]] Matrix scales_of(const Operand& b, size_t line) const {
    const size_t step = b.scales.row_step * scale_bytes_;
    std::byte* first = b.scales.data + line * step;
    for (size_t at = 0; at < blocks_ * scale_bytes_; at += 64)
      __builtin_prefetch(first + 2 * step + at);
    return {first, b.scales.dtype, b.scales.row_step};
  }

  void read_scales(const Work& work, const Lines& lines) const {
    const Operand& b = work.gemm.b;
    for (size_t j = 0; b.block != 0 && j < dot_lines; ++j) {
      decoders_.read_scales(scales_of(b, lines[j]), blocks_, widened_unit(b.values.dtype),
                            work.scales[j]);
    }
  }

  void multiply_floats(const Work& work, const Lines& lines, Range steps) const {
    read_scales(work, lines);
    for (size_t k = steps.first; k < steps.end(); k += kc_) {
      add_dots(work, lines, steps.piece(k, kc_));
      if (!integers_ && k + kc_ < steps.end()) continue;
      dots_.add_up(work.vectors, work.rows * dot_lines, integers_, work.totals);
      add_totals(work, lines);
    }
  }

  void multiply_nibbles(const Work& work, const Lines& lines) const {
    const Operand& b = work.gemm.b;
    const bool scales_stay = b.block != 0 && b.scales.dtype == ASSAY_F32 &&
                             b.values.dtype == ASSAY_I4X2 && nibbles_.reads_only_own_scales();
    if (!scales_stay) read_scales(work, lines);
    std::array<const std::byte*, dot_lines> codes{};
    LineScales scales{};
    for (size_t j = 0; j < dot_lines; ++j) {
      codes[j] = b.values.data + lines[j] * b.values.row_step;
      scales[j] = scales_stay ? scales_of(b, lines[j]).as<float>() : work.scales[j];
    }
    for (size_t i = 0; i < work.rows; ++i) {
      nibbles_.multiply(work.split + i * split_bytes_, codes, scales, work.totals + i * dot_lines);
    }
    for (size_t at = 0; integers_ && at < work.rows * dot_lines; ++at) {
      const auto whole = static_cast<int32_t>(work.totals[at]);
      std::memcpy(work.totals + at, &whole, sizeof whole);
    }
    add_totals(work, lines);
  }

  void add_dots(const Work& work, const Lines& lines, Range steps) const {
    const Operand& b = work.gemm.b;
    Dots dots{
        .rows = 0,
        .depth = steps.count,
        .a = {work.a.first + steps.first, work.a.step},
        .dtype = b.values.dtype,
        .b = {},
        .scales = {work.scales.first + (b.block == 0 ? 0 : steps.first / b.block), scales_step_},
        .block = b.block == 0 ? steps.count : b.block,
        .phase = b.block == 0 ? 0 : steps.first % b.block,
        .sums = work.vectors};
    for (size_t j = 0; j < dot_lines; ++j) {
      const Matrix line = decoders_.widen(b.from(lines[j], steps.first), 1, steps.count,
                                          work.widened + 2 * j * kc_);
      dots.dtype = line.dtype;
      dots.b[j] = line.data;
    }
    for (size_t rest = work.rows; rest > 0; rest -= dots.rows) {
      dots.rows = strip_rows(rest, dot_rows);
      dots_.add(dots);
      dots.a = dots.a.from(dots.rows);
      dots.sums += dots.rows * dot_lines * dots_.lanes;
    }
  }

  void add_totals(const Work& work, const Lines& lines) const {
    for (size_t j = 0; j < dot_lines && lines.place(j) < lines.block.count; ++j) {
      for (size_t i = 0; i < work.rows; ++i) {
        float& sum = work.sums[i][lines.place(j)];
        const float total = work.totals[i * dot_lines + j];
        sum = integers_ ? std::bit_cast<float>(std::bit_cast<uint32_t>(sum) +
                                               std::bit_cast<uint32_t>(total))
                        : sum + total;
      }
    }
  }

  Primitives<float> primitives_;
  Decoders decoders_;
  DotPrimitives dots_;
  Packer packer_;
  Grid grid_;
  size_t m_;
  size_t k_;
  bool integers_;
  size_t kc_;
  size_t nc_;
  size_t pass_;
  size_t blocks_;  ///< Scales in a line.
  size_t scale_bytes_;
  size_t a_step_;
  size_t scales_step_;
  NibbleDots nibbles_;
  size_t split_bytes_;
};

}  // namespace

std::unique_ptr<GemmMethod> skinny_method(const Gemm& gemm, const GemmOptions& options,
                                          uint32_t threads) {
  return std::make_unique<SkinnyGemm>(gemm, options, threads);
}

}  // namespace assay::cpu
