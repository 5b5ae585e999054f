// A product whose b fits in L1, as in a batch of small matrices. Only what is transposed or of 16
// bits is copied, and into plain rows.
#include "kernels/cpu/gemm_method.hpp"

namespace assay::cpu {
namespace {

class SmallGemm : public GemmMethod {
 public:
  SmallGemm(const Gemm& gemm, const GemmOptions& options, uint32_t threads)
      : primitives_(primitives_for<float>(options.arithmetic.isa)),
        kernel_(small_kernel_for(options.arithmetic.isa)),
        grid_(choose_grid(gemm.shape, band, gemm.shape.n, threads)),
        n_(gemm.shape.n),
        k_(gemm.shape.k),
        step_(round_up(n_, 16)),
        packs_a_(options.pack_a || gemm.a.values.dtype != ASSAY_F32 ||
                 gemm.a.values.column_step != 1),
        packs_b_(gemm.b.values.dtype != ASSAY_F32 || gemm.b.values.row_step != 1 ||
                 gemm.b.values.column_step * k_ > most_small_elements),
        finishes_(gemm.epilogue.d.dtype != ASSAY_F32 || !gemm.epilogue.only_stores()) {
    // The first tiles of a product read all of its b, sooner than the processor can see that.
    b_bytes_ = gemm.shape.batch > 1 ? gemm.batch_steps.b * dtype_bytes(gemm.b.values.dtype) : 0;
    const size_t tiles = gemm.shape.m / SmallProduct::small_rows * (n_ / (2 * primitives_.lanes));
    next_lines_ = std::min<size_t>(ceil_div(b_bytes_ / 64, tiles), 16);
  }

  const Grid& grid() const override { return grid_; }
  size_t scratch_bytes() const override {
    return sizeof(float) * (k_ * step_ + band * (step_ + round_up(k_, 16)));
  }

  void multiply(const Gemm& gemm, Range rows, Range /*columns*/,
                std::byte* scratch) const override {
    const Rows<float> b_room{reinterpret_cast<float*>(scratch), step_};
    const Rows<float> stage = b_room.from(k_);
    const Rows<float> a_room{stage[band], round_up(k_, 16)};
    const Matrix b = gemm.b.values.transposed();
    if (packs_b_) primitives_.read(b, k_, n_, b_room);
    for (size_t row = rows.first; row < rows.end(); row += band) {
      const size_t count = std::min(band, rows.end() - row);
      // A last band that is too thin for a tile starts earlier, and keeps only its own rows.
      const size_t extra = SmallProduct::small_rows - std::min(count, SmallProduct::small_rows);
      const Matrix a = gemm.a.values.from(row - extra, 0);
      const Matrix d = gemm.epilogue.d.from(row, 0);
      const bool stages = finishes_ || extra > 0;
      if (packs_a_) primitives_.read(a, extra + count, k_, a_room);
      kernel_({.rows = extra + count,
               .columns = n_,
               .depth = k_,
               .a = packs_a_ ? Rows<const float>{a_room.first, a_room.step} : in_place(a),
               .b = packs_b_ ? Rows<const float>{b_room.first, step_} : in_place(b),
               .sums = stages ? stage : Rows<float>{d.as<float>(), d.row_step},
               .next = b.data + b_bytes_,
               .next_lines = row == 0 ? next_lines_ : 0});
      for (size_t i = 0; stages && i < count; ++i) {
        primitives_.finish(gemm.epilogue, row + i, 0, n_, stage[extra + i]);
      }
    }
  }

 private:
  static constexpr size_t band = 64;  ///< The rows of a that are copied, or finished, at once.

  static Rows<const float> in_place(const Matrix& matrix) {
    return {matrix.as<float>(), matrix.row_step};
  }

  Primitives<float> primitives_;
  SmallKernel kernel_;
  Grid grid_;
  size_t n_;
  size_t k_;
  size_t step_;
  bool packs_a_;
  bool packs_b_;
  bool finishes_;
  size_t b_bytes_ = 0;
  size_t next_lines_ = 0;
};

}  // namespace

std::unique_ptr<GemmMethod> small_method(const Gemm& gemm, const GemmOptions& options,
                                         uint32_t threads) {
  return std::make_unique<SmallGemm>(gemm, options, threads);
}

}  // namespace assay::cpu
