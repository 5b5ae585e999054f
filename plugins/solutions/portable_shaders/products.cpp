// The workloads that are matrix products, on the tiles of tiles.hlsl and tiles.wgsl.
#include <algorithm>
#include <cmath>

#include <assay/floating.hpp>

#include "matrix_units.hpp"
#include "params/attention.hpp"
#include "params/conv2d.hpp"
#include "params/gemm.hpp"
#include "plans.hpp"

namespace assay::portable_shaders {
namespace {

/// `count` matrices of rows x columns.
struct Outputs {
  uint64_t count, rows, columns;

  uint64_t tiles_of(uint64_t size) const {
    return count * ceil_div(rows, size) * ceil_div(columns, size);
  }
};

/// A workgroup of side x side invocations, each of which makes patches x patches patches of 4 x 4.
/// A slice is `side` deep.
struct Tiling {
  Tiling(Language language, uint64_t tile)
      : size(tile),
        patches(language == Language::hlsl && tile >= 64 ? 2 : 1),
        side(tile / patches / 4),
        loops_in_slice(language == Language::hlsl) {}

  /// Of the loops over a product's depth, and of the one that stores its sums.
  uint64_t turns_over(uint64_t depth) const {
    return ceil_div(depth, side) * (loops_in_slice ? side / 4 + 2 : 1) + 1;
  }
  uint64_t turns_to_store() const { return 4 * patches * patches + 1; }

  void apply(Pass& pass, const Outputs& outputs) const {
    pass.constants.set("SIDE", side);
    pass.constants.set("PATCHES", patches);
    pass.constants.set("ONE_PATCH", patches == 1);
    pass.blocks = outputs.tiles_of(size);
    pass.block = side * side;
    pass.shared_bytes = 2 * patches * side * (side + 1) * 4 * dtype_bytes(*pass.real);
  }

  uint64_t size;
  uint64_t patches;
  uint64_t side;
  bool loops_in_slice;  ///< tiles.hlsl does, which keeps it quick to compile.
};

/// The knob `tile`. Its default is smaller where a tile would reach far beyond the problem's
/// `longest` side, or leave few workgroups; but not if shallower slices take more `turns` than the
/// driver allows.
Tiling choose_tiling(Passes& passes, const Outputs& outputs, uint64_t longest, const auto& turns) {
  constexpr uint64_t few_workgroups = 16;
  const Language language = passes.language();
  uint64_t usual = 64;
  while (usual > 16 && (usual / 2 >= longest || outputs.tiles_of(usual) < few_workgroups) &&
         passes.can_loop(turns(Tiling(language, usual / 2)))) {
    usual /= 2;
  }
  const uint64_t largest = language == Language::hlsl ? 128 : 64;
  return {language, passes.knob("tile", usual, {16, 32, 64, largest}).count()};
}

void add_product(Passes& passes, Pass pass, const Outputs& outputs, uint64_t depth) {
  const auto turns = [&](const Tiling& tiling) {
    return tiling.turns_over(depth) + tiling.turns_to_store();
  };
  const Tiling tiling =
      choose_tiling(passes, outputs, std::max(outputs.rows, outputs.columns), turns);
  tiling.apply(pass, outputs);
  pass.loop_turns = turns(tiling);
  pass.tile = {.extent = {outputs.rows, outputs.columns},
               .size = {tiling.size, tiling.size},
               .batch = outputs.count,
               .threads = pass.block};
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
  add_product(passes, std::move(pass), {gemm.batch, gemm.m, gemm.n}, gemm.k);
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
  if (!is_direct)
    return add_product(passes, std::move(pass), {conv.groups, pixels, filters}, depth);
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
    const uint64_t parts = ceil_div(width, tiling.size);
    const uint64_t to_fold = tiling.side + 1;
    // Its own turn, the scores, a row's maximum, and the products with v.
    const uint64_t for_a_tile =
        1 + tiling.turns_over(width) + to_fold + (parts * (tiling.turns_over(tiling.size) + 1) + 1);
    const uint64_t to_begin_and_end = to_fold + parts * (tiling.turns_to_store() + 2) + 3;
    return ceil_div(shape.kv_seq, tiling.size) * for_a_tile + to_begin_and_end;
  };
  const Outputs outputs{shape.batch * shape.heads, shape.seq, 1};  // A workgroup makes whole rows.
  const Tiling tiling =
      choose_tiling(passes, outputs, std::max({shape.seq, shape.kv_seq, width}), turns);
  Pass pass{.files = {"tiles", "attention"},
            .operands = {input("q", job.tensor("q"), width), input("k", job.tensor("k"), width),
                         input("v", job.tensor("v"), width), output("o", job.tensor("o"), width)},
            .real = computed_in(shape.dtype),
            .constants = constants,
            .loop_turns = turns(tiling)};
  tiling.apply(pass, outputs);
  passes.add(std::move(pass));
}

}  // namespace assay::portable_shaders
