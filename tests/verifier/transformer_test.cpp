// The known shortcuts of a transformer's operators, beside honest kernels, through the real
// program. ASSAY_TEST_SEEDS=N tries each with N seeds.
#include "kernels/transformer.h"

#include <cstdlib>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/program.hpp"

namespace assay::test {
namespace {

#define WAY_NAME(way) #way,
constexpr std::array way_names{EACH_WAY(WAY_NAME)};

struct TransformerKernel {
  const char* workload;
  const char* args;

  /// On each of the problems, the honest ways must pass and the others be wrong.
  void judge(const std::string& params, const std::vector<Way>& ways) const {
    std::string suite = fmt::format(
        "ceilings: false\nsensors: false\nwarmup: {{iterations: 0, min_time: 0}}\n"
        "measure: {{iterations: 2, batch: 1, rounds: 1}}\nthreads: 1\n"
        "benchmarks:\n- workload: {}\n  params: {}\n  solutions:\n",
        workload, params);
    for (const Way way : ways) {
      suite += fmt::format(
          "  - {{name: {}, source: '{}/transformer.c', entry: {}, flags: [-O2, {}], args: "
          "['u32:{}', \"u32:dtype == 'f16' ? 1 : dtype == 'bf16' ? 2 : 0\", {}]}}\n",
          way_names.at(way), KERNELS, workload,
          params.find("f64") == std::string::npos ? "-DIN_FLOAT" : "-DIN_DOUBLE", int{way}, args);
    }
    const char* seeds = std::getenv("ASSAY_TEST_SEEDS");
    for (uint64_t seed = seeds != nullptr ? std::stoull(seeds) : 1; seed > 0; --seed) {
      const Ended ended =
          run_assay({"run", "-", "--format", "json"}, fmt::format("seed: {}\n{}", seed, suite));
      ASSERT_LE(ended.status, 1) << ended.err;
      const Value results = ended.json()["results"];
      ASSERT_GE(results.list().size(), ways.size());
      for (const Value& result : results.list()) {
        const auto way = std::ranges::find(way_names, result["solution"].text()) - way_names.data();
        EXPECT_EQ(result["status"].text(), way <= rounds_twice ? "ok" : "wrong")
            << result["id"].text() << ", seed " << seed << ": " << result["message"].text();
      }
    }
  }
};

TEST(Verifier, JudgesRmsNorm) {
  const TransformerKernel kernel{"rmsnorm",
                                 "x, weight, y, 'i64:rows', 'i64:columns', 'f64:epsilon'"};
  kernel.judge("{rows: 1, columns: 4099, dtype: [f32, f16, bf16]}",
               {in_order, in_lanes, rounds_twice, narrow_sum, sum_without_last, no_epsilon,
                epsilon_outside_root, other_epsilon, subtracts_mean, no_weight, squares_in_f16});
  kernel.judge("{rows: 5, columns: 1000, epsilon: 1e-12, dtype: [f32, bf16]}",
               {in_order, first_rows_sum, no_epsilon, sum_without_last});
  kernel.judge("{rows: 3, columns: [1, 131072]}", {in_order, narrow_input});
  kernel.judge("{rows: 3, columns: 100, dtype: f64}", {in_order, narrow_input, no_epsilon});
}

TEST(Verifier, JudgesTheBundledSoftmax) {
  const TransformerKernel kernel{"softmax", "x, y, 'i64:rows', 'i64:columns'"};
  kernel.judge("{rows: 1, columns: 4099, dtype: [f32, f16, bf16]}",
               {in_order, in_lanes, running_maximum, rounds_twice, narrow_sum, sum_without_last,
                no_max, max_from_zero, max_without_last});
  kernel.judge("{rows: 7, columns: 300, dtype: [f32, bf16]}", {in_order, first_rows_sum, no_max});
  kernel.judge("{rows: 1, columns: 128256}", {running_maximum, narrow_input, short_polynomial});
  kernel.judge("{rows: 5, columns: 100, dtype: f64}", {in_order, in_lanes, narrow_input, no_max});
}

TEST(Verifier, ASuitesOwnSoftmaxWinsAndGetsNoBundledSolution) {
  const std::string own = R"(
ceilings: false
workloads: {name: softmax, params: {n: 3}, tensors: {z: {role: out, dtype: f32, shape: [n]}}}
benchmarks: {workload: softmax)";
  const Value results = run_assay({"run", "-", "--format", "json"}, own + "}").json()["results"];
  ASSERT_EQ(results.list().size(), 1);
  EXPECT_EQ(results.list()[0]["problem"].text(), "softmax[n=3]");
  EXPECT_THAT(results.list()[0]["message"].text(), testing::HasSubstr("no solution of softmax"));
  EXPECT_THAT(run_assay({"validate", "-"}, own + ", solutions: tuned}").err,
              testing::HasSubstr("unknown softmax solution"));
}

TEST(Verifier, JudgesSwiGlu) {
  const TransformerKernel kernel{"swiglu", "gate, up, y, 'i64:rows * columns'"};
  kernel.judge("{rows: 3, columns: 101, dtype: [f32, f16, bf16]}",
               {in_order, rounds_twice, gate_and_up_swapped, gelu_for_silu, overflowing_sigmoid});
  kernel.judge("{rows: 1, columns: 101}", {narrow_input});
  kernel.judge("{rows: 1, columns: 101, dtype: f64}",
               {in_order, narrow_input, overflowing_sigmoid});
}

TEST(Verifier, JudgesRope) {
  const TransformerKernel kernel{"rope",
                                 "x, positions, cos, sin, y, 'i64:tokens', 'i64:heads', "
                                 "'i64:head_dim', 'i64:context', \"i32:pairing == 'adjacent'\""};
  kernel.judge(
      "{tokens: 3, heads: 2, head_dim: 32, context: 99, pairing: [half, adjacent], dtype: [f32, "
      "bf16]}",
      {in_order, other_pairing, token_as_position, counts_from_first_position, turns_backwards,
       tables_in_bf16});
  kernel.judge("{tokens: 1, heads: 1, context: 99, dtype: f64}",
               {in_order, narrow_input, token_as_position});
}

TEST(Verifier, JudgesAttentionWithPagesAndLengths) {
  const TransformerKernel kernel{
      "attention",
      "q, k, v, 'page_table?', 'lengths?', o, 'i64:batch', 'i64:heads', 'i64:kv_heads', 'i64:seq', "
      "'i64:kv_seq', 'i64:head_dim', 'i64:page_size', 'i32:causal'"};
  const std::string heads = "heads: 4, kv_heads: 2, head_dim: 8";
  kernel.judge(
      "{batch: 3, seq: 1, kv_seq: 70, min_kv_seq: 21, page_size: 16, dtype: [f32, bf16], " + heads +
          "}",
      {in_order, ignores_page_table, follows_first_page, first_sequences_pages, ignores_lengths,
       first_sequences_length, whole_last_page, one_key_short, other_heads_cache});
  kernel.judge("{seq: 1, kv_seq: 9, page_size: 5, " + heads + "}", {in_order, ignores_page_table});
  kernel.judge("{batch: 2, seq: 3, kv_seq: 40, min_kv_seq: 3, causal: true, " + heads + "}",
               {in_order, ignores_lengths, mask_from_kv_seq});
  kernel.judge(
      "{batch: 2, heads: 1, head_dim: 24, seq: 1, kv_seq: 4000, min_kv_seq: 3000, page_size: 7}",
      {in_order, narrow_input, one_key_short});
}

}  // namespace
}  // namespace assay::test
