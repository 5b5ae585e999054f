// The nest over matrices in memory. b is packed inside the operation, a block at a time.
#include "kernels/cpu/gemm.hpp"

#include "kernels/cpu/nest.hpp"

namespace assay::cpu {
namespace {

template <class Real>
struct Operands {
  const Primitives<Real>& primitives;
  bool packs_a;
  Matrix left;
  Matrix right;
  Epilogue epilogue;

  Rows<const Real> a(Range rows, Range depth, Rows<Real> room) const {
    const Matrix block = left.from(rows.first, depth.first);
    if (!packs_a) return {block.as<Real>(), block.row_step};
    primitives.read(block, rows.count, depth.count, room);
    return {room.first, room.step};
  }

  const Real* b(Range depth, Range columns, Real* room) const {
    primitives.pack(right.from(depth.first, columns.first), depth.count, columns.count, room);
    return room;
  }
};

template <class Real>
class PlannedGemm : public PlannedKernel {
 public:
  PlannedGemm(const Gemm& gemm, Isa isa, const Blocking& blocking, bool pack_a, uint32_t threads)
      : gemm_(gemm),
        packs_a_(pack_a || gemm.a.dtype != dtype_of<Real> || gemm.a.column_step != 1),
        nest_(isa, gemm.shape, blocking, {packs_a_, true, gemm.epilogue.d.dtype}, threads) {}

  uint32_t threads() const override { return nest_.threads(); }
  size_t workspace_bytes() const override { return nest_.scratch_bytes(); }

  void run(uint32_t thread, std::byte* workspace) const override {
    nest_.run(thread, workspace, [this](size_t index) {
      const auto& steps = gemm_.batch_steps;
      Operands<Real> operands{nest_.primitives(), packs_a_, gemm_.a.skip(index * steps.a),
                              gemm_.b.skip(index * steps.b), gemm_.epilogue};
      operands.epilogue.c = gemm_.epilogue.c.skip(index * steps.c);
      operands.epilogue.d = gemm_.epilogue.d.skip(index * steps.d);
      return operands;
    });
  }

 private:
  Gemm gemm_;
  bool packs_a_;
  Nest<Real> nest_;
};

}  // namespace

std::unique_ptr<PlannedKernel> plan_gemm(const Gemm& gemm, Isa isa, const Blocking& blocking,
                                         bool pack_a, uint32_t threads) {
  if (gemm.sum_dtype == ASSAY_F64) {
    return std::make_unique<PlannedGemm<double>>(gemm, isa, blocking, pack_a, threads);
  }
  return std::make_unique<PlannedGemm<float>>(gemm, isa, blocking, pack_a, threads);
}

}  // namespace assay::cpu
