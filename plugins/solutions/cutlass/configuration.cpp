#include "configuration.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "common/knobs.hpp"
#include "common/text.hpp"

namespace assay::cutlass_plugin {
namespace {

/// TMA moves rows of whole 16 bytes, and wgmma transposes only 16-bit types.
bool suits_wgmma(const Problem& problem) {
  return problem.capability == 90 && !problem.is_convolution && problem.in_alignment_bytes == 16 &&
         problem.out_alignment_bytes == 16 &&
         (dtype_bytes(problem.in) == 2 || (!problem.trans_a && problem.trans_b));
}

}  // namespace

Configuration Configuration::of(const Value& knobs) {
  return {knobs["schedule"].text(),   knobs["epilogue"] == "tma", knobs["tile_m"].count(),
          knobs["tile_n"].count(),    knobs["tile_k"].count(),    knobs["stages"].count(),
          knobs["cluster_m"].count(), knobs["cluster_n"].count()};
}

Configuration Configuration::usual(const Problem& problem, const Value& facts) {
  const bool wgmma = suits_wgmma(problem);
  const uint64_t tile_m = wgmma ? 64 : 128;
  const uint64_t wide_tiles =
      problem.batch * ceil_div(problem.rows, tile_m) * ceil_div(problem.columns, 256);
  const bool wide = problem.columns > 128 && wide_tiles >= facts["compute_units"].count();
  Configuration usual{.schedule = wgmma ? "pingpong" : "multistage",
                      .tma_epilogue = false,
                      .tile_m = tile_m,
                      .tile_n = wide                   ? 256U
                                : problem.columns > 64 ? 128U
                                                       : 64U,
                      .tile_k = (wgmma ? 128 : 64) / dtype_bytes(problem.in),
                      .stages = wgmma ? 8U : 4U,
                      .cluster_m = wgmma && problem.rows > tile_m ? 2U : 1U,
                      .cluster_n = 1};
  while (usual.stages > 3 && usual.shared_bytes(problem) > facts["shared_bytes"].count())
    --usual.stages;
  return usual;
}

uint64_t Configuration::shared_bytes(const Problem& problem) const {
  const uint64_t staged = stages * (tile_m + tile_n) * tile_k * dtype_bytes(problem.in);
  if (!uses_wgmma()) return staged;
  const uint64_t buffer = (schedule == "pingpong" ? 64 : 128) * 32 * dtype_bytes(problem.out);
  const uint64_t buffers = !tma_epilogue ? 0 : problem.has_c ? 4 : 2;
  return staged + buffers * buffer + 2048;
}

void Configuration::check(const Problem& problem, const Value& facts) const {
  // The sums take 128 registers of each thread at most.
  const uint64_t most = schedule == "pingpong" ? 128 * 128 : 128 * 256;
  refuse_if(tile_m * tile_n > most,
            fmt::format("has {} tiles of up to {} elements", schedule, most));
  refuse_if(schedule == "cooperative" && tile_m < 128, "has cooperative tiles of 128 rows or more");
  refuse_if(schedule == "pingpong" && tile_m > 128, "has pingpong tiles of up to 128 rows");
  refuse_if(!uses_wgmma() && cluster_m * cluster_n > 1,
            "has no multistage clusters: make cluster_m and cluster_n 1");
  refuse_if(!uses_wgmma() && tma_epilogue, "has no multistage TMA epilogue: make epilogue direct");
  const uint64_t limit = facts["shared_bytes"].count();
  refuse_if(shared_bytes(problem) > limit,
            fmt::format("needs {} of shared memory for {} stages of this tile, and a block has {}",
                        bytes_text(shared_bytes(problem)), stages, bytes_text(limit)));
}

Value::Map Configuration::macros(const Problem& problem) const {
  const char* in_type = problem.in == ASSAY_BF16  ? "cutlass::bfloat16_t"
                        : problem.in == ASSAY_F16 ? "cutlass::half_t"
                                                  : "cutlass::tfloat32_t";
  const auto layout = [](bool transposed) { return transposed ? "ColumnMajor" : "RowMajor"; };
  // Four warps or eight, of up to 64 by 64.
  const bool has_wide_side = std::max(tile_m, tile_n) == 256;
  const auto warp = [&](uint64_t side) { return has_wide_side ? 64 : side / 2; };
  return {{"IN_TYPE", in_type},
          {"OUT_TYPE", problem.out == ASSAY_F32 ? "float" : "IN_TYPE"},
          {"IN_ALIGNMENT", problem.in_alignment_bytes / dtype_bytes(problem.in)},
          {"OUT_ALIGNMENT", problem.out_alignment_bytes / dtype_bytes(problem.out)},
          {"LAYOUT_A", layout(problem.trans_a)},
          {"LAYOUT_B", layout(problem.trans_b)},
          {"HAS_C", uses_wgmma() && problem.has_c},
          {"PINGPONG", schedule == "pingpong"},
          {"TMA_EPILOGUE", tma_epilogue},
          {"TILE_M", tile_m},
          {"TILE_N", tile_n},
          {"TILE_K", tile_k},
          {"WARP_M", warp(tile_m)},
          {"WARP_N", warp(tile_n)},
          {"STAGES", stages},
          {"CLUSTER_M", cluster_m},
          {"CLUSTER_N", cluster_n}};
}

Value knobs_for(const Problem& problem, const Value& facts) {
  const Configuration usual = Configuration::usual(problem, facts);
  const bool wgmma = usual.uses_wgmma();
  const uint64_t width = dtype_bytes(problem.in);
  return Value::Map{{"schedule", wgmma ? Value::List{"pingpong", "cooperative", "multistage"}
                                       : Value::List{"multistage"}},
                    {"epilogue", wgmma ? Value::List{"direct", "tma"} : Value::List{"direct"}},
                    {"tile_m", knob_values(usual.tile_m, {64, 128, 256})},
                    {"tile_n", knob_values(usual.tile_n, {64, 128, 256})},
                    {"tile_k", knob_values(usual.tile_k, {64 / width, 128 / width})},
                    {"stages", knob_values(usual.stages, {3, 4, 5, 6, 7, 8})},
                    {"cluster_m", knob_values(usual.cluster_m, {1, wgmma ? 2U : 1U})},
                    {"cluster_n", knob_values(usual.cluster_n, {1, wgmma ? 2U : 1U})}};
}

}  // namespace assay::cutlass_plugin
