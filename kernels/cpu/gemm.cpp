// Which method and which unit a product gets, and how a batch or the groups are shared by threads.
#include "kernels/cpu/gemm.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/cpu/dots.hpp"
#include "kernels/cpu/gemm_method.hpp"

namespace assay::cpu {
namespace {

/// Whether its values, with the scales of their blocks, are the same in bf16.
bool is_exact_in_bf16(const Operand& operand) {
  if (!is_narrow(operand.values.dtype)) return operand.values.dtype == ASSAY_BF16;
  return operand.block == 0 || operand.scales.dtype == ASSAY_F8E8M0 ||
         (operand.scales.dtype == ASSAY_F8E4M3 && operand.values.dtype != ASSAY_I8);
}

/// The most for which dot products beat packing b.
size_t most_skinny_rows(const Gemm& gemm, const Arithmetic& arithmetic) {
  if (gemm.b.values.column_step != 1 || gemm.sum_dtype == ASSAY_F64) return 0;
  // Adding up the lanes for one element of d costs as much as packing 16 steps of a line.
  return std::min<size_t>(arithmetic.unit ? 8 : 36, gemm.shape.k / 16);
}

class PlannedGemm : public PlannedKernel {
 public:
  PlannedGemm(const Gemm& gemm, const Arithmetic& arithmetic, std::unique_ptr<GemmMethod> method)
      : gemm_(gemm), unit_(arithmetic.unit), method_(std::move(method)) {}

  uint32_t threads() const override { return method_->grid().threads; }
  size_t workspace_bytes() const override { return threads() * method_->scratch_bytes(); }

  void run(uint32_t thread, std::byte* workspace) const override {
    const ConfiguredUnit configured(unit_);
    std::byte* scratch = workspace + thread * method_->scratch_bytes();
    Gemm one = gemm_;
    for_each_part(gemm_.shape, method_->grid(), thread,
                  [&](size_t index, Range rows, Range columns) {
                    one.select(gemm_, index);
                    method_->multiply(one, rows, columns, scratch);
                  });
  }

 private:
  Gemm gemm_;
  std::optional<Unit> unit_;
  std::unique_ptr<GemmMethod> method_;
};

/// The groups' columns, in panels, are laid end to end, and each thread takes an equal share of
/// their cost. So threads end together however uneven the groups are, and each weight is read once.
class PlannedGroupedGemm : public PlannedKernel {
 public:
  PlannedGroupedGemm(const Gemm& gemm, const int32_t* offsets, const GemmOptions& options,
                     uint32_t threads)
      : gemm_(gemm),
        unit_(options.arithmetic.unit),
        offsets_(offsets),
        skinny_rows_(std::min(most_skinny_rows(gemm, options.arithmetic), gemm.shape.m)),
        panels_(ceil_div(gemm.shape.n, panel)) {
    const auto [groups, m, n, k] = gemm.shape;
    const size_t active = std::min(groups, m);
    const double flops =
        2 * static_cast<double>(m + active * fetch_cost) * static_cast<double>(n * k);
    threads_ =
        static_cast<uint32_t>(std::min<size_t>(threads_worth(flops, threads), active * panels_));

    Gemm one = gemm;
    one.shape.batch = 1;
    tiled_ = tiled_method(one, options, 1);
    scratch_bytes_ = tiled_->scratch_bytes();
    if (skinny_rows_ == 0) return;
    one.shape.m = skinny_rows_;
    skinny_ = skinny_method(one, {options.arithmetic, skinny_blocking(one), false}, 1);
    scratch_bytes_ = std::max(scratch_bytes_, skinny_->scratch_bytes());
  }

  uint32_t threads() const override { return threads_; }
  size_t workspace_bytes() const override { return threads_ * scratch_bytes_; }

  void run(uint32_t thread, std::byte* workspace) const override {
    const ConfiguredUnit configured(unit_);
    size_t total = 0;
    for (size_t group = 0; group < gemm_.shape.batch; ++group) total += cost_of(group) * panels_;
    const Range share = share_of(total, 1, threads_, thread);
    Gemm one = gemm_;
    for (size_t group = 0, start = 0; start < share.end(); start += cost_of(group++) * panels_) {
      const Range rows = rows_of(group);
      if (rows.count == 0) continue;
      // A panel belongs to the share that it starts in.
      const auto column_at = [&](size_t cost) {
        return std::min(ceil_div(cost - std::min(cost, start), cost_of(group)) * panel,
                        gemm_.shape.n);
      };
      const Range columns{column_at(share.first), column_at(share.end()) - column_at(share.first)};
      if (columns.count == 0) continue;
      one.select(gemm_, group);
      (rows.count <= skinny_rows_ ? skinny_ : tiled_)
          ->multiply(one, rows, columns, workspace + thread * scratch_bytes_);
    }
  }

 private:
  static constexpr size_t panel = 64;
  static constexpr size_t fetch_cost = 8;  ///< Of a weight, in rows that multiply it.

  Range rows_of(size_t group) const {
    const auto first = static_cast<size_t>(offsets_[group]);
    return {first, static_cast<size_t>(offsets_[group + 1]) - first};
  }
  /// Of one panel.
  size_t cost_of(size_t group) const {
    const size_t rows = rows_of(group).count;
    return rows == 0 ? 0 : rows + fetch_cost;
  }

  Gemm gemm_;
  std::optional<Unit> unit_;
  const int32_t* offsets_;
  size_t skinny_rows_;
  size_t panels_;
  uint32_t threads_ = 1;
  size_t scratch_bytes_ = 0;
  std::unique_ptr<GemmMethod> tiled_;
  std::unique_ptr<GemmMethod> skinny_;
};

/// Modulo 2^32, as the units add.
void finish_integers(const Epilogue& epilogue, size_t row, Range columns, const float* sums) {
  const auto whole = [](double x) {
    return static_cast<uint32_t>(static_cast<int64_t>(std::fmod(x, 0x1p32)));
  };
  const uint32_t alpha = whole(epilogue.alpha);
  const uint32_t beta = whole(epilogue.beta);
  const auto* c = epilogue.c.from(row, columns.first).as<uint32_t>();
  auto* d = epilogue.d.from(row, columns.first).as<uint32_t>();
  for (size_t j = 0; j < columns.count; ++j) {
    uint32_t sum = 0;
    std::memcpy(&sum, sums + j, sizeof sum);
    d[j] = alpha * sum + (c != nullptr ? beta * c[j] : 0);
  }
}

}  // namespace

void finish_row(const Gemm& gemm, const Primitives<float>& primitives, const Decoders& decoders,
                size_t row, Range columns, float* sums) {
  if (gemm.epilogue.d.dtype == ASSAY_I32) return finish_integers(gemm.epilogue, row, columns, sums);
  if (is_narrow(gemm.b.values.dtype)) {
    decoders.rescale(gemm.a, gemm.b, row, columns, gemm.sum_dtype == ASSAY_I32, sums);
  }
  primitives.finish(gemm.epilogue, row, columns.first, columns.count, sums);
}

std::vector<Unit> units_for(const Gemm& gemm) {
  const assay_dtype a = gemm.a.values.dtype;
  if (gemm.sum_dtype == ASSAY_I32) return units_for(ASSAY_I8);
  if (gemm.sum_dtype == ASSAY_F64) return {};
  // A scaled weight may be rounded to a's type. But it might not fit in f16.
  if (a == ASSAY_BF16 || (is_exact_in_bf16(gemm.a) && is_exact_in_bf16(gemm.b))) {
    return units_for(ASSAY_BF16);
  }
  return a == ASSAY_F16 && gemm.b.block == 0 ? units_for(ASSAY_F16) : std::vector<Unit>{};
}

Method method_for(const Gemm& gemm, const Arithmetic& arithmetic) {
  const auto [batch, m, n, k] = gemm.shape;
  if (m <= most_skinny_rows(gemm, arithmetic)) return Method::dots;
  const bool is_plain =
      !arithmetic.unit && gemm.sum_dtype == ASSAY_F32 && !is_narrow(gemm.b.values.dtype);
  const bool fills_tiles =
      m >= SmallProduct::small_rows && n >= 2 * primitives_for<float>(arithmetic.isa).lanes;
  return is_plain && fills_tiles && n * k <= most_small_elements ? Method::small : Method::tiles;
}

Blocking skinny_blocking(const Gemm& gemm) {
  const assay_dtype b = gemm.b.values.dtype;
  const bool stays_in_l1 = gemm.shape.m > dot_rows || (is_narrow(b) && b != ASSAY_I8);
  return {.mc = 2048, .nc = 4096, .kc = stays_in_l1 ? 1024U : 8192U};
}

std::unique_ptr<PlannedKernel> plan_gemm(const Gemm& gemm, const GemmOptions& options,
                                         uint32_t threads) {
  const Method method = method_for(gemm, options.arithmetic);
  const auto plan = method == Method::dots    ? skinny_method
                    : method == Method::small ? small_method
                                              : tiled_method;
  return std::make_unique<PlannedGemm>(gemm, options.arithmetic, plan(gemm, options, threads));
}

std::unique_ptr<PlannedKernel> plan_grouped_gemm(const Gemm& gemm, const int32_t* offsets,
                                                 const GemmOptions& options, uint32_t threads) {
  return std::make_unique<PlannedGroupedGemm>(gemm, offsets, options, threads);
}

}  // namespace assay::cpu
