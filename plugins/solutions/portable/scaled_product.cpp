#include "scaled_product.hpp"

#include <array>
#include <bit>

namespace assay::portable {
namespace {

constexpr uint64_t thin_threads = 128;
constexpr uint64_t thin_columns = 16;

/// What the operands become in shared memory. bf16 holds every narrow value, and its product with a
/// block scale if the two have 8 digits between them.
assay_dtype widened_type(const Job& job, const QuantisedGemmParams& gemm) {
  if (!is_narrow(gemm.dtype)) return gemm.dtype;
  const auto fits = [](assay_dtype dtype, const Scales& scales) {
    return scales.by != Scaling::block || scales.dtype == ASSAY_F8E8M0 ||
           (scales.dtype == ASSAY_F8E4M3 && dtype != ASSAY_I8);
  };
  const bool is_exact = fits(gemm.dtype, gemm.a_scales) && fits(gemm.b_dtype, gemm.b_scales);
  return is_exact && unit_for_products(job, ASSAY_BF16) ? ASSAY_BF16 : ASSAY_F32;
}

bool has_whole_runs(const QuantisedGemmParams& gemm) {
  const uint64_t counts = gemm.k | gemm.lda | gemm.ldb | gemm.a_scales.block | gemm.b_scales.block;
  return !gemm.trans_a && gemm.trans_b && counts % 16 == 0;
}

Value::Map format_defines(const QuantisedGemmParams& gemm, bool is_grouped) {
  constexpr std::array names{"none", "tensor", "row", "block"};
  const Scales& blocks = gemm.a_scales.by == Scaling::block ? gemm.a_scales : gemm.b_scales;
  return {{"A_TYPE", dtype_name(gemm.dtype)},
          {"B_TYPE", dtype_name(gemm.b_dtype)},
          {"NARROW_A", int{is_narrow(gemm.dtype)}},
          {"NARROW_B", int{is_narrow(gemm.b_dtype)}},
          {"A_SCALING", names.at(static_cast<size_t>(gemm.a_scales.by))},
          {"B_SCALING", names.at(static_cast<size_t>(gemm.b_scales.by))},
          {"SCALE_TYPE", dtype_name(blocks.dtype)},
          {"SCALE_BLOCK", blocks.by == Scaling::block ? side(blocks.block, "scale_block") : 16},
          {"EXACT", int{gemm.out_dtype == ASSAY_I32}},
          {"GROUPED", int{is_grouped}}};
}

}  // namespace

Value ScaledProduct::scaled_knobs(const Job& job, const QuantisedGemmParams& gemm,
                                  uint64_t active) {
  const uint32_t rows = side(ceil_div(gemm.m, active), "m");
  if (rows <= 8 && has_whole_runs(gemm) && max_block_threads(job) >= thin_threads)
    return Value::Map{{"rows", knob_values(std::bit_ceil(uint64_t{rows}), {1, 2, 4, 8})}};
  // Integer totals take as many registers again.
  const uint32_t widest = gemm.out_dtype == ASSAY_I32 ? 64 : UINT32_MAX;
  const Outputs outputs{gemm.batch * active, std::min(rows, widest),
                        std::min(side(gemm.n, "n"), widest)};
  return tile_knobs(job, widened_type(job, gemm), ASSAY_F32, outputs);
}

void ScaledProduct::add_scaled(const Job& job, const Value& knobs, const QuantisedGemmParams& gemm,
                               uint64_t groups) {
  const Outputs outputs{gemm.batch, side(gemm.m, "m"), side(gemm.n, "n"), std::min(groups, gemm.m)};
  const bool is_exact = gemm.out_dtype == ASSAY_I32;
  const assay_dtype out = is_exact ? ASSAY_F32 : gemm.out_dtype;
  std::vector<Argument> arguments;
  for (const char* name : {"a", "b", "a_scales", "b_scales", "offsets", "c", "bias", "factor", "d"})
    arguments.emplace_back(tensor_or_a(job, name));
  arguments.insert(arguments.end(), {static_cast<uint32_t>(groups), outputs.m, outputs.n,
                                     side(gemm.k, "k"), gemm.lda, gemm.ldb, gemm.ldc, gemm.ldd});
  for (const double each : {gemm.alpha, gemm.beta})
    arguments.push_back(is_exact ? Argument(static_cast<int32_t>(each))
                                 : real_argument(ASSAY_F32, each));

  KernelSource source{"scaled_gemm",
                      {"activations.h", "formats.h", "scaled_product.h"},
                      ASSAY_F32,
                      epilogue_defines(gemm)};
  define(source, format_defines(gemm, groups > 0));
  if (knobs.has("rows")) {
    const Tiling tiling{power_of_two(knobs, "rows", 1, 8), thin_columns, 16};
    source.entry = "thin_gemm";
    source.headers.emplace(source.headers.begin(), "tile_order.h");
    define(source, tiling.defines(ASSAY_F32, out));
    define(source, {{"THREADS", thin_threads}});
    details.set("unit", "vector");
    return add(job, source, outputs.blocks(tiling), thin_threads, std::move(arguments));
  }
  source.headers.insert(source.headers.end(), {"matrix.h", "narrow_matrix.h"});
  const Product product{widened_type(job, gemm), out, outputs,
                        layout_of(job.tensor("a"), gemm.trans_a),
                        layout_of(job.tensor("b"), gemm.trans_b)};
  add_tiles(job, knobs, product, std::move(source), std::move(arguments));
}

}  // namespace assay::portable
