// The workloads that are matrix products, on the tiles of tiles.hlsl and tiles.wgsl.
#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include <assay/floating.hpp>

#include "matrix_units.hpp"
#include "params/attention.hpp"
#include "params/conv2d.hpp"
#include "params/gemm.hpp"
#include "plans.hpp"

namespace assay::portable_shaders {
namespace {

/// A workgroup of side x side invocations, each of which makes patches x patches patches of 4 x 4.
/// A slice is `side` deep.
struct Tiling {
  uint64_t side;
  uint64_t patches;
  bool loops_in_slice;  ///< tiles.hlsl does, which keeps it quick to compile.

  uint64_t size() const { return 4 * side * patches; }
  /// Of the loops over a product's depth, and of the one that stores its sums.
  uint64_t turns_over(uint64_t depth) const {
    return ceil_div(depth, side) * (loops_in_slice ? side / 4 + 2 : 1) + 1;
  }
  uint64_t turns_to_store() const { return 4 * patches * patches + 1; }

  /// Has `pass` make `products` outputs of rows x columns.
  void apply(Pass& pass, uint64_t products, uint64_t rows, uint64_t columns) const {
    pass.constants.set("SIDE", side);
    pass.constants.set("PATCHES", patches);
    pass.constants.set("ONE_PATCH", patches == 1);
    pass.blocks = products * ceil_div(rows, size()) * ceil_div(columns, size());
    pass.block = side * side;
    pass.shared_bytes = 2 * patches * side * (side + 1) * 4 * dtype_bytes(*pass.real);
    pass.tile = {.extent = {rows, columns},
                 .size = {size(), size()},
                 .batch = products,
                 .threads = pass.block};
  }
};

/// The knobs `tile` and, in HLSL, `patch`. A problem whose sides are at most `longest` needs no
/// larger tile, unless only that one's deeper slices keep its `turns` within the driver's limit.
Tiling choose_tiling(Passes& passes, uint64_t longest, const auto& turns) {
  const bool is_hlsl = passes.language() == Language::hlsl;
  Tiling usual{std::bit_ceil(std::clamp<uint64_t>(longest, 16, 64)) / 4, 1, is_hlsl};
  if (is_hlsl && usual.side == 16) usual = {8, 2, true};
  if (!passes.can_loop(turns(usual))) usual = {16, 1, is_hlsl};

  if (!is_hlsl) return {passes.knob("tile", usual.size(), {16, 32, 64}).count() / 4, 1, false};
  const uint64_t tile = passes.knob("tile", usual.size(), {16, 32, 64, 128}).count();
  const uint64_t patch = passes.knob("patch", 4 * usual.patches, {4, 8}).count();
  const uint64_t side = std::clamp<uint64_t>(tile / patch, 4, 16);
  if (side * patch != tile) {
    throw Unsupported(fmt::format("a tile of {} needs a patch of {}", tile, tile / side));
  }
  return {side, patch / 4, true};
}

void add_product(Passes& passes, Pass pass, uint64_t products, uint64_t rows, uint64_t columns,
                 uint64_t depth) {
  const auto turns = [&](const Tiling& tiling) {
    return tiling.turns_over(depth) + tiling.turns_to_store();
  };
  const Tiling tiling = choose_tiling(passes, std::max(rows, columns), turns);
  tiling.apply(pass, products, rows, columns);
  pass.loop_turns = turns(tiling);
  passes.add(std::move(pass));
}

}  // namespace

void plan_gemm(const Job& job, Passes& passes) {
  const GemmParams gemm(job.params());
  const Value constants = Value::Map{{"M", gemm.m},
                                     {"N", gemm.n},
                                     {"K", gemm.k},
                                     {"TRANS_A", gemm.trans_a},
                                     {"TRANS_B", gemm.trans_b},
                                     {"LDA", gemm.lda},
                                     {"LDB", gemm.ldb},
                                     {"LDC", gemm.ldc},
                                     {"LDD", gemm.ldd},
                                     {"ALPHA", gemm.alpha},
                                     {"BETA", gemm.beta},
                                     {"ACTIVATION", std::string("op_") + name_of(gemm.activation)},
                                     {"FACTOR", std::string("along_") + name_of(gemm.factor_dim)}};
  const uint64_t factor_pitch = gemm.factor_dim == FactorDim::m ? 1 : 0;
  Pass pass{
      .files = {"product", "tiles", "gemm"},
      .operands = {input("a", job.tensor("a"), gemm.lda), input("b", job.tensor("b"), gemm.ldb),
                   input("c", if_used(job, "c"), gemm.ldc), input("bias", if_used(job, "bias")),
                   input("factor", if_used(job, "factor"), factor_pitch),
                   output("d", job.tensor("d"), gemm.ldd)},
      .real = gemm.acc_dtype,
      .constants = constants};
  if (add_matrix_gemm(job, passes, gemm, pass)) return;
  add_product(passes, std::move(pass), gemm.batch, gemm.m, gemm.n, gemm.k);
}

void plan_conv2d(const Job& job, Passes& passes) {
  const Conv2dParams conv(job.params());
  const Tensor& y = job.tensor("y");
  const uint64_t pixels = conv.pixels();
  const uint64_t filters = conv.group_filters();
  const uint64_t depth = conv.depth();
  const bool is_direct = filters <= 4;
  const bool is_depthwise = conv.groups == conv.c && conv.k == conv.c;
  const uint64_t x_pitch = is_depthwise ? conv.c : is_direct ? 1 : conv.group_channels();

  Pass pass{.files = {"image", "tiles", "conv2d"},
            .operands = {input("x", job.tensor("x"), x_pitch),
                         input("f", job.tensor("f"), is_direct ? 1 : depth),
                         output("y", y, is_direct ? conv.k : filters)},
            .real = computed_in(y.dtype),
            .constants = Value::Map{{"BATCH", conv.batch},
                                    {"H", conv.h},
                                    {"W", conv.w},
                                    {"C", conv.c},
                                    {"K", conv.k},
                                    {"R", conv.r},
                                    {"S", conv.s},
                                    {"STRIDE", conv.stride},
                                    {"PAD", conv.pad},
                                    {"DILATION", conv.dilation},
                                    {"GROUPS", conv.groups},
                                    {"P", conv.p},
                                    {"Q", conv.q}}};
  if (!is_direct) return add_product(passes, std::move(pass), conv.groups, pixels, filters, depth);
  pass.files = {"image", "direct_conv2d"};
  pass.block = passes.threads();
  const uint64_t pixels_each = passes.language() == Language::wgsl ? 1 : 2;
  pass.blocks = ceil_div(ceil_div(pixels, pixels_each) * ceil_div(conv.k, 4), pass.block);
  pass.loop_turns = depth + 1;
  passes.add(std::move(pass));
}

void plan_attention(const Job& job, Passes& passes) {
  const AttentionParams shape(job.params());
  shape.require_dense();
  const uint64_t width = shape.head_dim;
  if (width > 1024) {
    throw Unsupported("head_dim is above 1024, the most of a row that the kernel keeps at hand");
  }
  const Value constants = Value::Map{{"HEADS", shape.heads},
                                     {"KV_HEADS", shape.kv_heads},
                                     {"SEQ", shape.seq},
                                     {"KV_SEQ", shape.kv_seq},
                                     {"HEAD_DIM", shape.head_dim},
                                     {"CAUSAL", shape.causal},
                                     {"SCALE", 1 / std::sqrt(static_cast<double>(width))}};
  const auto turns = [&](const Tiling& tiling) {
    const uint64_t parts = ceil_div(width, tiling.size());
    const uint64_t to_fold = tiling.side + 1;
    // Its own turn, the scores, a row's maximum, and the products with v.
    const uint64_t for_a_tile = 1 + tiling.turns_over(width) + to_fold +
                                (parts * (tiling.turns_over(tiling.size()) + 1) + 1);
    const uint64_t to_begin_and_end = to_fold + parts * (tiling.turns_to_store() + 2) + 3;
    return ceil_div(shape.kv_seq, tiling.size()) * for_a_tile + to_begin_and_end;
  };
  const Tiling tiling = choose_tiling(passes, std::max({shape.seq, shape.kv_seq, width}), turns);
  Pass pass{.files = {"tiles", "attention"},
            .operands = {input("q", job.tensor("q"), width), input("k", job.tensor("k"), width),
                         input("v", job.tensor("v"), width), output("o", job.tensor("o"), width)},
            .real = computed_in(shape.dtype),
            .constants = constants,
            .loop_turns = turns(tiling)};
  tiling.apply(pass, shape.batch * shape.heads, shape.seq, 1);
  pass.tile.reset();  // A workgroup makes whole rows.
  passes.add(std::move(pass));
}

}  // namespace assay::portable_shaders
