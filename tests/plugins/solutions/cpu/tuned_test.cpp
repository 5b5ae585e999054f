#include "draws.hpp"
#include "kernels/cpu/isa.hpp"
#include "plugins/workloads/params/conv2d.hpp"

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

  /// AVX-512 gets AVX2's problems, so a draw that no knob offers shows on either processor.
  Draws draws{GetParam() == cpu::Isa::baseline ? 1U : 2U};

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
  const Value params = Value::Map{{"m", 1051},       {"n", 1103},      {"k", 37},
                                  {"dtype", "bf16"}, {"bias", "bf16"}, {"factor_dim", "n"}};
  check("gemm", params, Value::Map{{"kc", 13}});
}

TEST_P(Tuned, MultipliesFewRowsByDotProducts) {
  for (int draw = 0; draw < 12; ++draw) {
    const int m = draws.one_of({1, 1, 2, 3, 4, 5, 8});
    const int k =
        16 * m + draws.upto(300) + (draw == 0 ? 50'000 / m : 0);  // That takes two passes.
    const Value params = Value::Map{{"m", m},
                                    {"n", draws.size(70)},
                                    {"k", k},
                                    {"batch", 1 + draws.upto(1)},
                                    {"dtype", draws.one_of({"f32", "f16", "bf16"})},
                                    {"trans_a", draws.coin()},
                                    {"trans_b", true},
                                    {"ldb", k + draws.upto(3)},
                                    {"bias", draws.one_of({"none", "f32"})}};
    EXPECT_EQ(check("gemm", params, gemm_knobs(params)).details["method"], "dots");
  }
}

TEST_P(Tuned, MultipliesSmallMatricesWithoutPackingThem) {
  for (const int n : {32, 35, 40, 47, 48, 50, 81}) {
    const Value params =
        Value::Map{{"m", draws.one_of({4, 7, 32, 66})}, {"n", n}, {"k", 33}, {"batch", 3}};
    EXPECT_EQ(check("gemm", params).details["method"], "small");
  }
}

TEST_P(Tuned, MultipliesQuantisedOperandsOfEveryPairOfTypes) {
  const auto multiply = [&](const char* a, const char* b) {
    for (const int m : {1 + draws.upto(4), 19 + draws.upto(20)}) {
      Value params =
          draws.quantised_gemm(a, b, m, draws.size(70), 2 * (draws.size(40) + (m < 6 ? 200 : 0)));
      if (params["scale"] != "none" && draws.coin()) params.set("bias", "bf16");
      check("gemm", params, gemm_knobs(params));
    }
  };
  for (const char* b : {"i8", "i4", "f8e4m3", "f8e5m2", "f4e2m1"}) {
    multiply(draws.one_of({"f32", "f16", "bf16"}), b);
    for (const char* a : {"i8", "i4", "f8e4m3", "f8e5m2", "f4e2m1"}) {
      if ((*a == 'i') == (*b == 'i')) multiply(a, b);
    }
  }
}

TEST_P(Tuned, MultipliesFourBitWeightsByEachTypeInBlocksOfEachLength) {
  for (const char* b : {"i4", "f4e2m1"}) {
    for (const char* a : {"bf16", "f16", "f32"}) {
      for (const int block : {16, 32, 128}) {
        check("gemm", Value::Map{{"m", 1 + draws.upto(1)},
                                 {"n", 5 + draws.upto(9)},
                                 {"k", 1024 + 2 * draws.upto(60)},
                                 {"dtype", a},
                                 {"b_dtype", b},
                                 {"out_dtype", "f32"},
                                 {"scale", "block"},
                                 {"scale_block", block * draws.one_of({1, 1, 3})}});
      }
    }
  }
}

TEST_P(Tuned, KeepsLongSumsOfIntegersExactWithFewRows) {
  for (const char* b : {"i8", "i4"}) {
    for (const int k : {16'384, 40'002}) {
      check("gemm", Value::Map{{"m", 2}, {"n", 5}, {"k", k}, {"dtype", "i8"}, {"b_dtype", b}});
    }
  }
}

TEST_P(Tuned, MultipliesGroupsOfUnevenSizes) {
  for (int draw = 0; draw < 10; ++draw) {
    const int groups = 1 + draws.upto(5);
    const char* a = draws.one_of({"f32", "bf16", "f16", "i8", "f8e4m3"});
    const bool has_nibbles = a[1] != '8' && draws.coin();
    Value params = Value::Map{{"groups", groups},
                              {"m", groups + draws.size(70)},
                              {"n", draws.size(150)},
                              {"k", 2 * draws.size(150)},
                              {"active", 1 + draws.upto(groups - 1)},
                              {"skew", draws.one_of({0.0, 2.0})},
                              {"dtype", a},
                              {"b_dtype", has_nibbles ? "i4" : a},
                              {"trans_b", has_nibbles || draws.coin()}};
    if (a[1] == '8' || has_nibbles) {
      params = draws.with_scales(params, draws.one_of({"none", "tensor", "row", "block"}));
    }
    check("grouped_gemm", params, gemm_knobs(params));
  }
}

TEST_P(Tuned, ConvolvesInPlaceWhateverTheBlocksAndThePadding) {
  for (int draw = 0; draw < 8; ++draw) {
    // The first has lines that see only padding.
    const int r = std::array{1, 3, 5, 3}.at(draw % 4);
    const int side = draw == 0 ? 40 : 5 * r + 1;
    const int c = 8 + draws.upto(9);
    const Value params =
        Value::Map{{"batch", 1 + draws.upto(1)},   {"h", side + draws.upto(3)},
                   {"w", side + draws.upto(3)},    {"c", c},
                   {"k", draws.size(70)},          {"r", r},
                   {"s", draw == 0 ? 2 : r},       {"stride", draw == 2 || draw == 4 ? 2 : 1},
                   {"pad", draw == 0 ? 1 : r / 2}, {"dtype", draws.one_of({"f32", "f32", "f64"})}};
    Value knobs;
    cut(knobs, "kc", c * r * params["s"].count());
    cut(knobs, "nc", params["k"].count());
    const Conv2dParams conv(with_defaults("conv2d", params));
    cut(knobs, "mc", conv.pixels());
    EXPECT_EQ(check("conv2d", params, knobs).details["method"], "direct");
  }
}

TEST_P(Tuned, ConvolvesSmallImagesWhoseFirstAndLastLinesSeeWholeBlocksOfPadding) {
  for (const auto& [dtype, side, stride] :
       {std::tuple{"f32", 7, 1}, {"bf16", 8, 1}, {"f64", 13, 2}}) {
    const Value params = Value::Map{{"batch", 3}, {"h", side},        {"c", 200},      {"k", 19},
                                    {"pad", 1},   {"stride", stride}, {"dtype", dtype}};
    EXPECT_EQ(check("conv2d", params).details["method"], "gathered");
  }
}

TEST_P(Tuned, ConvolvesEachChannelAloneInTiles) {
  for (int draw = 0; draw < 10; ++draw) {
    const int c = 32 + draws.upto(20);
    check("conv2d", Value::Map{{"batch", 1 + draws.upto(1)},
                               {"h", 7 + draws.upto(6)},
                               {"w", 13 + draws.upto(6)},
                               {"c", c},
                               {"groups", c},
                               {"r", draws.one_of({1, 3, 3, 7})},
                               {"s", draws.one_of({2, 3, 3, 5, 7})},
                               {"stride", 1 + draw % 2},
                               {"pad", draws.upto(4)},
                               {"dtype", draws.dtype()}});
  }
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
