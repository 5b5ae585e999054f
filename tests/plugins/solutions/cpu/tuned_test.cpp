#include "draws.hpp"
#include "kernels/cpu/isa.hpp"

namespace assay::test {
namespace {

class Tuned : public testing::TestWithParam<cpu::Isa> {
 protected:
  /// Successive calls run on 1, 2 and 3 threads.
  TrialOutcome check(const char* workload, const Value& params, Value knobs = {}) {
    knobs.set("isa", cpu::isa_name(GetParam()));
    ++turn_;
    return expect_right({.workload = workload,
                         .params = params,
                         .solution = "tuned",
                         .knobs = knobs,
                         .threads = turn_ % 3 + 1,
                         .seed = turn_});
  }

  /// At random, sets a block's size so that even a small problem has three of them.
  void cut(Value& knobs, const char* name, uint64_t total) {
    if (draws.coin()) knobs.set(name, (total + 2) / 3);
  }

  Value gemm_knobs(const Value& params) {
    Value knobs = Value::Map{{"pack_a", draws.coin()}};
    cut(knobs, "mc", params["m"].count());
    cut(knobs, "nc", params["n"].count());
    cut(knobs, "kc", params["k"].count());
    return knobs;
  }

  Draws draws{static_cast<uint64_t>(GetParam()) + 1};

 private:
  uint64_t turn_ = 0;
};

INSTANTIATE_TEST_SUITE_P(, Tuned, testing::ValuesIn(cpu::runnable_isas()),
                         [](const auto& isa) { return cpu::isa_name(isa.param); });

TEST_P(Tuned, AddsVectorsOfAnyLengthWithEitherKindOfStore) {
  for (const char* dtype : {"f32", "f64", "f16", "bf16"}) {
    for (const int n : {1, 61, 4096, 20'011}) {
      for (const char* stores : {"cached", "streaming"}) {
        check("vector_add", Value::Map{{"n", n}, {"dtype", dtype}}, Value::Map{{"stores", stores}});
      }
    }
  }
}

TEST_P(Tuned, MultipliesRandomShapesInEveryLayout) {
  for (int draw = 0; draw < 45; ++draw) {
    const Value params = draws.plain_gemm(draws.dtype());
    check("gemm", params, gemm_knobs(params));
  }
}

TEST_P(Tuned, AppliesRandomEpiloguesInMixedTypes) {
  for (int draw = 0; draw < 60; ++draw) {
    Value params = draws.plain_gemm(draws.dtype());
    params.set("beta", draws.one_of({0.0, 1.0, -0.5}));
    params.set("bias", draws.coin() ? "none" : draws.dtype());
    params.set("activation", draws.one_of({"none", "relu", "gelu"}));
    params.set("factor_dim", draws.one_of({"none", "m", "n"}));
    if (draws.coin()) params.set("out_dtype", draws.dtype());
    if (draws.upto(3) == 0) params.set("acc_dtype", "f64");
    check("gemm", params, gemm_knobs(params));
  }
}

TEST_P(Tuned, KeepsWideSumsForANarrowOutputLargerThanItsStage) {
  const Value params = Value::Map{{"m", 531},        {"n", 1103},      {"k", 37},
                                  {"dtype", "bf16"}, {"bias", "bf16"}, {"factor_dim", "n"}};
  check("gemm", params, Value::Map{{"kc", 13}});
}

TEST_P(Tuned, ConvolvesRandomShapes) {
  for (int draw = 0; draw < 60; ++draw) {
    const Value params = draws.conv2d(draws.dtype());
    const auto size = [&](const char* name) { return params[name].count(); };
    Value knobs;
    if (size("c") + size("k") > 2 * size("groups")) {  // The depthwise kernel has no blocks.
      cut(knobs, "nc", size("k") / size("groups"));
      cut(knobs, "kc", size("r") * size("s") * size("c") / size("groups"));
    }
    check("conv2d", params, knobs);
  }
}

TEST_P(Tuned, AttendsOverRandomShapes) {
  for (int draw = 0; draw < 45; ++draw) {
    const int kv_heads = 1 + draws.upto(1);
    const int seq = draws.size(50);
    const bool causal = draws.coin();
    const Value params = Value::Map{{"batch", 1 + draws.upto(1)},
                                    {"heads", kv_heads * draws.one_of({1, 1, 2, 3})},
                                    {"kv_heads", kv_heads},
                                    {"seq", seq},
                                    {"kv_seq", std::max(draws.size(170), causal ? seq : 1)},
                                    {"head_dim", draws.size(70)},
                                    {"causal", causal},
                                    {"dtype", draws.dtype()}};
    Value knobs;
    cut(knobs, "keys", params["kv_seq"].count());
    cut(knobs, "queries", seq * params["heads"].count() / kv_heads);
    check("attention", params, knobs);
  }
}

TEST(TunedThreads, AreAllUsedForALargeProblemAndLeftAsleepForATinyOne) {
  const auto used = [](const char* workload, const Value::Map& params) {
    const Trial trial{.workload = workload, .params = params, .solution = "tuned", .threads = 3};
    return expect_right(trial).details["threads_used"].count();
  };
  EXPECT_EQ(used("vector_add", {{"n", 1000}}), 1);
  EXPECT_EQ(used("vector_add", {{"n", 100'000}}), 3);
  EXPECT_EQ(used("gemm", {{"m", 16}}), 1);
  EXPECT_EQ(used("gemm", {{"m", 200}}), 3);
  EXPECT_EQ(used("gemm", {{"m", 1}, {"n", 400}, {"k", 400}}), 3);
  EXPECT_EQ(used("conv2d", {{"h", 12}, {"c", 32}}), 3);
  EXPECT_EQ(used("conv2d", {{"h", 30}, {"c", 43}, {"groups", 43}}), 3);
  EXPECT_EQ(used("attention", {{"heads", 1}, {"seq", 100}, {"causal", true}}), 3);
}

}  // namespace
}  // namespace assay::test
