#include "plans.hpp"

#include <cmath>

#include <assay/floating.hpp>
#include <assay/memory_patterns.hpp>

#include "params/attention.hpp"
#include "params/conv2d.hpp"
#include "params/gemm.hpp"
#include "params/latency.hpp"
#include "params/peak.hpp"
#include "params/vector.hpp"

namespace assay::wgsl {
namespace {

constexpr uint64_t block = 256;

// As in tiles.wgsl.
constexpr uint64_t tile = 64;
constexpr uint64_t slice = 16;
uint64_t slices_bytes(assay_dtype real) { return uint64_t{2} * 16 * 17 * 4 * dtype_bytes(real); }

Tile tiles_of(uint64_t products, uint64_t rows, uint64_t columns) {
  return {.extent = {rows, columns}, .size = {tile, tile}, .batch = products, .threads = block};
}

std::optional<Tensor> if_used(const Job& job, const char* name) {
  const Tensor* tensor = job.find(name);
  return tensor != nullptr ? std::optional(*tensor) : std::nullopt;
}

/// The runs of such a tensor start at multiples of four within lines that start `pitch` apart.
Operand input(const char* name, const std::optional<Tensor>& tensor, uint64_t pitch = 0) {
  return {.name = name, .tensor = tensor, .is_output = false, .is_aligned = pitch % 4 == 0};
}
Operand output(const char* name, const Tensor& tensor, uint64_t pitch = 0) {
  return {.name = name, .tensor = tensor, .is_output = true, .is_aligned = pitch % 4 == 0};
}

void add_map(Passes& passes, const std::string& op, const Tensor& a, const std::optional<Tensor>& b,
             const Tensor& c) {
  const uint64_t n = element_count(c);
  passes.add({.files = {"map"},
              .operands = {input("a", a), input("b", b), output("c", c)},
              .real = computed_in(a.dtype),
              .constants = Value::Map{{"OP", "op_" + op}, {"N", n}},
              .blocks = ceil_div(n, 4 * block)});
}

void add_folds(Passes& passes, const std::string& op, const Tensor& a,
               const std::optional<Tensor>& b, const Tensor& result) {
  constexpr uint64_t quads = 16;
  const uint64_t n = element_count(a);
  const uint64_t blocks = ceil_div(n, 4 * quads * block);
  const Tensor c = blocks == 1 ? result : passes.scratch(computed_in(a.dtype), blocks);
  passes.add({.files = {"reduce"},
              .operands = {input("a", a), input("b", b), output("c", c, 1)},
              .real = computed_in(a.dtype),
              .constants = Value::Map{{"OP", "op_" + op}, {"N", n}, {"QUADS", quads}},
              .blocks = blocks});
  if (blocks > 1) add_folds(passes, op == "dot" ? "sum" : op, c, std::nullopt, result);
}

}  // namespace

void plan_vector_pass(const Job& job, Passes& passes) {
  const VectorParams vector(job.params());
  const auto add = vector.reduces() ? add_folds : add_map;
  add(passes, name_of(vector.op), job.tensors().front(), if_used(job, "b"), job.tensors().back());
}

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
  passes.add(
      {.files = {"gemm", "tiles"},
       .operands = {input("a", job.tensor("a"), gemm.lda), input("b", job.tensor("b"), gemm.ldb),
                    input("c", if_used(job, "c"), gemm.ldc), input("bias", if_used(job, "bias")),
                    input("factor", if_used(job, "factor")),
                    output("d", job.tensor("d"), gemm.ldd)},
       .real = gemm.acc_dtype,
       .constants = constants,
       .blocks = gemm.batch * ceil_div(gemm.m, tile) * ceil_div(gemm.n, tile),
       .shared_bytes = slices_bytes(gemm.acc_dtype),
       .loop_turns = ceil_div(gemm.k, slice) + 6,
       .tile = tiles_of(gemm.batch, gemm.m, gemm.n)});
}

void plan_conv2d(const Job& job, Passes& passes) {
  const Conv2dParams conv(job.params());
  const Tensor& y = job.tensor("y");
  const uint64_t pixels = conv.pixels();
  const uint64_t filters = conv.group_filters();
  const uint64_t depth = conv.depth();

  Pass pass{.files = {"conv2d", "tiles"},
            .operands = {input("x", job.tensor("x"), conv.group_channels()),
                         input("f", job.tensor("f"), depth)},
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
  if (filters <= 4) {
    pass.entry = "direct";
    pass.operands.push_back(output("y", y, conv.k));
    pass.blocks = ceil_div(pixels * ceil_div(conv.k, 4), block);
    pass.loop_turns = depth + 1;
  } else {
    pass.operands.push_back(output("y", y, filters));
    pass.blocks = conv.groups * ceil_div(pixels, tile) * ceil_div(filters, tile);
    pass.shared_bytes = slices_bytes(computed_in(y.dtype));
    pass.loop_turns = ceil_div(depth, slice) + 6;
    pass.tile = tiles_of(conv.groups, pixels, filters);
  }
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
  const assay_dtype real = computed_in(shape.dtype);
  // Its own turn, the scores, a row's maximum, and the products with v. After the last tile come
  // fewer than two more of these.
  const uint64_t turns_per_tile =
      1 + (ceil_div(width, slice) + 1) + 16 + (6 * ceil_div(width, tile) + 2);
  passes.add({.files = {"attention", "tiles"},
              .operands = {input("q", job.tensor("q"), width), input("k", job.tensor("k"), width),
                           input("v", job.tensor("v"), width), output("o", job.tensor("o"), width)},
              .real = real,
              .constants = constants,
              .blocks = shape.batch * shape.heads * ceil_div(shape.seq, tile),
              .shared_bytes = slices_bytes(real),
              .loop_turns = (ceil_div(shape.kv_seq, tile) + 2) * turns_per_tile});
}

void plan_launch(const Job& /*job*/, Passes& passes) {
  passes.add({.files = {"launch"}, .block = 1});
}

void plan_peak(const Job& job, Passes& passes) {
  const PeakParams peak(job.params());
  if (peak.on_matrix_units) throw Unsupported("WGSL has no matrix instructions");
  const Tensor& x = job.tensor("x");
  const bool is_f16 = x.dtype == ASSAY_F16;
  if (x.dtype == ASSAY_BF16) throw Unsupported("WGSL has no arithmetic in bf16");
  if (is_f16 && job.facts()["f16"] != Value(true)) {
    throw Unsupported("the device has no arithmetic in f16 in WGSL");
  }
  passes.add(
      {.files = {"peak"},
       .operands = {input("x", x), input("coefficients", job.tensor("coefficients")),
                    output("y", job.tensor("y"))},
       .real = computed_in(x.dtype),
       .directives = is_f16 ? "enable f16; " : "",
       .constants = Value::Map{{"N", peak.n}, {"STEPS", peak.steps}, {"Lane", dtype_name(x.dtype)}},
       .blocks = ceil_div(peak.n, 8 * block),
       .loop_turns = peak.steps / 16 + 17});
}

void plan_latency(const Job& job, Passes& passes) {
  const Tensor& next = job.tensor("next");
  const uint64_t loads = LatencyParams(job.params()).loads;
  passes.add({.files = {"latency"},
              .operands = {input("next", next), output("y", job.tensor("y"))},
              .constants = Value::Map{{"WORDS", element_count(next)}, {"LOADS", loads}},
              .block = 1,
              .loop_turns = loads / 8 + 9});
}

void plan_memory_test(const Job& job, Passes& passes) {
  constexpr uint64_t words_each = 64;  // The largest bank then fits one row of a grid.
  const Tensor& findings = job.tensor("findings");
  const Tensor ledger = passes.is_for_running() ? memory_test::make_ledger(job) : findings;
  memory_test::for_each_sweep(
      job, [&](const Tensor& cells, uint32_t words, uint32_t bank, uint32_t step) {
        passes.add({.files = {"sweep"},
                    .operands = {input("key", job.tensor("key")), output("ledger", ledger),
                                 output("cells", cells)},
                    .scalars = {words, bank, step},
                    .constants = Value::Map{{"WORDS", words_each}},
                    .blocks = ceil_div(words, words_each * block),
                    .loop_turns = words_each + 1,
                    .repeats = step + bank > 0});
      });
  passes.add({.files = {"publish"},
              .operands = {output("ledger", ledger), output("findings", findings)},
              .blocks = findings.sizes[0],
              .block = memory_test::findings_fields});
}

}  // namespace assay::wgsl
