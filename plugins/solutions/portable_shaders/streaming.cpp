// The workloads that pass once over their tensors: vectors, and the rows of a transformer.
#include <algorithm>
#include <bit>

#include <assay/floating.hpp>

#include "params/transformer.hpp"
#include "params/vector.hpp"
#include "plans.hpp"

namespace assay::portable_shaders {
namespace {

/// The turns of the loops in fold.hlsl or fold.wgsl, at most.
constexpr uint64_t fold_turns = 34;

void add_map(Passes& passes, const std::string& op, const Tensor& a, const std::optional<Tensor>& b,
             const Tensor& c) {
  const uint64_t n = element_count(c);
  const uint64_t vectors = passes.language() == Language::wgsl ? 1 : 4;
  const uint64_t block = passes.threads();
  passes.add({.files = {"map"},
              .operands = {input("a", a), input("b", b), output("c", c)},
              .real = computed_in(a.dtype),
              .constants = Value::Map{{"OP", "op_" + op}, {"N", n}, {"VECTORS", vectors}},
              .blocks = ceil_div(n, 4 * vectors * block),
              .block = block});
}

void add_folds(Passes& passes, const std::string& op, const Tensor& a,
               const std::optional<Tensor>& b, const Tensor& result) {
  constexpr uint64_t quads = 16;
  const uint64_t n = element_count(a);
  const uint64_t block = passes.threads();
  const uint64_t blocks = ceil_div(n, 4 * quads * block);
  const Tensor c = blocks == 1 ? result : passes.scratch(computed_in(a.dtype), blocks);
  passes.add({.files = {"fold", "reduce"},
              .operands = {input("a", a), input("b", b), output("c", c, 1)},
              .real = computed_in(a.dtype),
              .constants = Value::Map{{"OP", "op_" + op}, {"N", n}, {"QUADS", quads}},
              .blocks = blocks,
              .block = block});
  if (blocks > 1) add_folds(passes, op == "dot" ? "sum" : op, c, std::nullopt, result);
}

/// A workgroup for each row, which reads it `sweeps` times.
void add_rows(Passes& passes, const RowParams& shape, uint64_t sweeps, Pass pass) {
  constexpr uint64_t elements_each = 32;
  pass.real = computed_in(shape.dtype);
  pass.constants.set("N", shape.columns);
  pass.blocks = shape.rows;
  pass.block =
      passes.threads(std::bit_ceil(std::clamp<uint64_t>(shape.columns / elements_each, 32, 256)));
  pass.loop_turns = sweeps * (ceil_div(shape.columns, 4 * pass.block) + 1 + fold_turns);
  passes.add(std::move(pass));
}

}  // namespace

void plan_vector_pass(const Job& job, Passes& passes) {
  const VectorParams vector(job.params());
  const auto add = vector.reduces() ? add_folds : add_map;
  add(passes, name_of(vector.op), job.tensors().front(), if_used(job, "b"), job.tensors().back());
}

void plan_swiglu(const Job& job, Passes& passes) {
  add_map(passes, "swiglu", job.tensor("gate"), job.tensor("up"), job.tensor("y"));
}

void plan_rmsnorm(const Job& job, Passes& passes) {
  const RmsNormParams shape(job.params());
  add_rows(passes, shape, 2,
           {.files = {"fold", "rmsnorm"},
            .operands = {input("x", job.tensor("x"), shape.columns),
                         input("weight", job.tensor("weight")),
                         output("y", job.tensor("y"), shape.columns)},
            .constants = Value::Map{{"EPSILON", shape.epsilon}}});
}

void plan_softmax(const Job& job, Passes& passes) {
  const RowParams shape(job.params());
  add_rows(passes, shape, 3,
           {.files = {"fold", "softmax"},
            .operands = {input("x", job.tensor("x"), shape.columns),
                         output("y", job.tensor("y"), shape.columns)}});
}

void plan_rope(const Job& job, Passes& passes) {
  const RopeParams shape(job.params());
  const uint64_t pairs = shape.pairs();
  const uint64_t pitch = shape.pairs_adjacent ? shape.head_dim : pairs;
  const uint64_t block = passes.threads();
  passes.add(
      {.files = {"rope"},
       .operands = {input("x", job.tensor("x"), pitch),
                    input("positions", job.tensor("positions"), 1),
                    input("cosines", job.tensor("cos"), pairs),
                    input("sines", job.tensor("sin"), pairs), output("y", job.tensor("y"), pitch)},
       .real = computed_in(shape.dtype),
       .constants = Value::Map{{"TOKENS", shape.tokens},
                               {"HEADS", shape.heads},
                               {"PAIRS", pairs},
                               {"ADJACENT", shape.pairs_adjacent}},
       .blocks = ceil_div(shape.tokens * shape.heads * ceil_div(pairs, 4), block),
       .block = block});
}

}  // namespace assay::portable_shaders
