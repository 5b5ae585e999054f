// The nest over matrices in memory.
#include "kernels/cpu/gemm_method.hpp"
#include "kernels/cpu/nest.hpp"

namespace assay::cpu {
namespace {

template <class Real>
class TiledGemm : public GemmMethod {
 public:
  TiledGemm(const Gemm& gemm, const GemmOptions& options, uint32_t threads)
      : decoders_(decoders_for(options.arithmetic.isa)),
        packs_a_(
            options.pack_a ||
            !MicroKernel<Real>(options.arithmetic).reads_in_place(gemm.a.values, gemm.shape.k)),
        keeps_b_(!options.arithmetic.unit && is_better_in_place(gemm)),
        only_stores_(gemm.epilogue.only_stores() && !gemm.a.has_line_scales() &&
                     !gemm.b.has_line_scales() && gemm.epilogue.d.dtype == gemm.sum_dtype),
        nest_(options.arithmetic, gemm.shape, options.blocking,
              {packs_a_, true, gemm.epilogue.d.dtype}, threads) {}

  const Grid& grid() const override { return nest_.grid(); }
  size_t scratch_bytes() const override { return nest_.scratch_bytes(); }

  void multiply(const Gemm& gemm, Range rows, Range columns, std::byte* scratch) const override {
    nest_.multiply(Operands{*this, nest_.kernel(), gemm}, rows, columns, scratch);
  }

 private:
  /// Packing b does not pay if it is read only once or twice.
  static bool is_better_in_place(const Gemm& gemm) {
    const Matrix& b = gemm.b.values;
    return b.dtype == dtype_of<Real> && b.row_step == 1 && gemm.shape.m <= 2 * tile_rows;
  }

  struct Operands {
    const TiledGemm& plan;
    const MicroKernel<Real>& kernel;
    const Gemm& gemm;

    Rows<const Real> a(Range rows, Range steps, Rows<Real> room) const {
      if (!plan.packs_a_) {
        const Matrix block = gemm.a.values.from(rows.first, steps.first);
        return {block.as<Real>(), block.row_step * dtype_bytes(block.dtype) / sizeof(Real)};
      }
      kernel.pack_rows(gemm.a, rows, steps, room);
      return {room.first, room.step};
    }

    Panels<Real> b(Range steps, Range columns, Real* room) const {
      const size_t lanes = kernel.primitives.lanes;
      if (plan.keeps_b_ && columns.count % lanes == 0) {
        const Matrix block = gemm.b.values.from(columns.first, steps.first);
        return {{block.as<Real>(), kernel.columns}, block.column_step};
      }
      kernel.pack_panels(gemm.b, columns, steps, room);
      return {{room, kernel.packer.words(steps.count) * kernel.columns}};
    }

    std::span<const Real> packed_b(Range /*steps*/, Range /*columns*/) const { return {}; }
    Range first_run(Range rows, Range /*steps*/) const { return rows; }
    const Matrix& d() const { return gemm.epilogue.d; }
    bool only_stores() const { return plan.only_stores_; }

    void finish(size_t row, Range columns, Real* sums) const {
      if constexpr (std::is_same_v<Real, float>) {
        finish_row(gemm, kernel.primitives, plan.decoders_, row, columns, sums);
      } else {
        kernel.primitives.finish(gemm.epilogue, row, columns.first, columns.count, sums);
      }
    }
  };

  Decoders decoders_;
  bool packs_a_;
  bool keeps_b_;
  bool only_stores_;
  Nest<Real> nest_;
};

}  // namespace

std::unique_ptr<GemmMethod> tiled_method(const Gemm& gemm, const GemmOptions& options,
                                         uint32_t threads) {
  if (gemm.sum_dtype == ASSAY_F64) {
    return std::make_unique<TiledGemm<double>>(gemm, options, threads);
  }
  return std::make_unique<TiledGemm<float>>(gemm, options, threads);
}

}  // namespace assay::cpu
