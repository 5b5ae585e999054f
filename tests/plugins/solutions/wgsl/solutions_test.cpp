// The WGSL kernels on lavapipe, under the host's verifier. Every problem is compiled anew, at a
// few tenths of a second, so each is made to cover as much as it can.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <assay/text.hpp>

#include "common/tile.hpp"
#include "tests/plugins/backends/wgpu/lavapipe.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

using testing::HasSubstr;
using Params = Value::Map;

TrialOutcome run(const std::string& workload, const Value& params, bool cold = false) {
  return run_trial({.workload = workload,
                    .params = params,
                    .solution = "portable",
                    .backend = "wgpu",
                    .device = lavapipe_index(),
                    .cold = cold});
}

std::string text_of(const Value& params) {
  std::string text;
  for (const auto& [name, value] : params.map()) {
    text += " " + name + "=";
    if (value.is_number()) {
      text += number_text(value.real());
    } else {
      text += value.is_text() ? value.text() : std::to_string(static_cast<int>(value.flag()));
    }
  }
  return text;
}

void expect_right(const std::string& workload, const Value& params) {
  const TrialOutcome outcome = run(workload, params);
  EXPECT_EQ(outcome.status, "ok") << workload << text_of(params) << ": " << outcome.message;
}

void expect_skipped(const std::string& workload, const Value& params, const std::string& reason) {
  const TrialOutcome outcome = run(workload, params);
  EXPECT_EQ(outcome.status, "skipped") << workload << text_of(params);
  EXPECT_THAT(outcome.message, HasSubstr(reason));
}

TEST(Wgsl, StatesItsTileOverEachGroupOfAConvolution) {
  const Params params{{"batch", 2}, {"h", 11}, {"w", 9}, {"c", 22}, {"k", 70}, {"groups", 2}};
  const Tile tile{.extent = {126, 35}, .size = {64, 64}, .batch = 2, .threads = 256};
  EXPECT_EQ(run("conv2d", params).details["tile"], tile.described());
}

/// One type, with random numbers of its own.
class WgslInEachType : public testing::TestWithParam<std::string> {
 protected:
  WgslInEachType() {
    for (const char letter : GetParam()) state_ = state_ * 257 + static_cast<uint64_t>(letter);
  }

  static void check(const std::string& workload, Params params) {
    params.emplace_back("dtype", GetParam());
    expect_right(workload, params);
  }

  uint64_t between(uint64_t least, uint64_t most) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return least + (state_ >> 33U) % (most - least + 1);
  }
  const char* one_of(std::initializer_list<const char*> choices) {
    return choices.begin()[between(0, choices.size() - 1)];
  }

 private:
  uint64_t state_ = 1;
};

INSTANTIATE_TEST_SUITE_P(, WgslInEachType, testing::Values("f32", "f64", "f16", "bf16"),
                         [](const auto& type) { return type.param; });

TEST_P(WgslInEachType, MapsElementsWhateverTheLastVectorHolds) {
  for (const int n : {1, 2, 1031}) check("vector_add", {{"n", n}});
  for (const char* op : {"copy", "scale", "add", "triad"}) {
    check("bandwidth", {{"op", op}, {"n", between(1, 5000)}});
  }
  for (const char* op : {"relu", "gelu", "silu", "exp"}) {
    check("elementwise", {{"op", op}, {"n", between(3000, 20000)}});
  }
}

TEST_P(WgslInEachType, FoldsInOnePassAndInTwo) {
  check("reduction", {{"op", "sum"}, {"n", 1}});
  check("reduction", {{"op", "sum"}, {"n", 32771}});
  check("reduction", {{"op", "max"}, {"n", 1}});
  check("reduction", {{"op", "max"}, {"n", between(17000, 70000)}});
  check("bandwidth", {{"op", "dot"}, {"n", between(17000, 70000)}});
}

TEST_P(WgslInEachType, MultipliesSizesOfOneAndPrimes) {
  check("gemm", {{"m", 1}, {"n", 1}, {"k", 1}});
  check("gemm", {{"m", 67}, {"n", 131}, {"k", 37}});
}

TEST_P(WgslInEachType, MultipliesInEachLayoutWithRandomPaddingAndEpilogues) {
  for (const int layout : {0, 1, 2, 3}) {
    const bool trans_a = layout % 2 == 1;
    const bool trans_b = layout / 2 == 1;
    const uint64_t m = between(1, 140);
    const uint64_t n = between(1, 140);
    const uint64_t k = between(1, 70);
    // Half the time a multiple of four, which takes the path of whole vectors.
    const auto padded = [&](uint64_t row) {
      return between(0, 1) == 0 ? row / 4 * 4 + 4 : row + between(0, 3);
    };
    check("gemm", {{"m", m},
                   {"n", n},
                   {"k", k},
                   {"batch", between(1, 3)},
                   {"trans_a", trans_a},
                   {"trans_b", trans_b},
                   {"lda", padded(trans_a ? m : k)},
                   {"ldb", padded(trans_b ? k : n)},
                   {"ldc", padded(n)},
                   {"ldd", padded(n)},
                   {"alpha", layout == 0 ? 1.0 : -0.7},
                   {"beta", 0.3 * static_cast<double>(between(0, 2))},
                   {"bias", one_of({"none", "f32", "f64", "f16", "bf16"})},
                   {"activation", one_of({"none", "relu", "gelu"})},
                   {"factor_dim", one_of({"none", "m", "n"})}});
  }
}

TEST(Wgsl, MultipliesInMixedTypes) {
  const auto check = [](const char* in, const char* sum, const char* out) {
    expect_right("gemm", Params{{"m", 33},
                                {"n", 66},
                                {"k", 20},
                                {"beta", 1.0},
                                {"factor_dim", "n"},
                                {"dtype", in},
                                {"acc_dtype", sum},
                                {"out_dtype", out}});
  };
  check("bf16", "f32", "f32");
  check("f16", "f64", "bf16");
  check("f32", "f64", "f64");
  check("f64", "f64", "f16");
}

TEST_P(WgslInEachType, ConvolvesTiledAndDirectly) {
  check("conv2d", {{"h", 1}, {"c", 1}, {"r", 1}});
  check("conv2d", {{"h", 7}, {"w", 5}, {"c", 13}, {"groups", 13}, {"pad", 1}});
  check("conv2d", {{"h", 11}, {"c", 8}, {"k", 68}, {"pad", 1}});
  const uint64_t groups = between(2, 3);
  check("conv2d", {{"batch", between(1, 3)},
                   {"h", between(7, 19)},
                   {"w", between(7, 19)},
                   {"c", groups * (2 * between(0, 4) + 1)},
                   {"k", groups * between(5, 70)},
                   {"r", between(1, 4)},
                   {"s", between(1, 4)},
                   {"stride", between(1, 3)},
                   {"pad", between(0, 3)},
                   {"dilation", between(1, 2)},
                   {"groups", groups}});
}

TEST_P(WgslInEachType, AttendsWithAndWithoutAMask) {
  check("attention", {{"heads", 1}, {"seq", 1}, {"head_dim", 1}});
  check("attention", {{"heads", 2}, {"seq", 67}, {"kv_seq", 131}, {"head_dim", 71}});
  const uint64_t seq = between(65, 150);
  check("attention", {{"batch", 2},
                      {"heads", 4},
                      {"kv_heads", 2},
                      {"seq", seq},
                      {"kv_seq", seq + between(0, 70)},
                      {"head_dim", 4 * between(1, 16)},
                      {"causal", true}});
}

TEST_P(WgslInEachType, RunsChainsOfMultiplyAddsInTheTypesThatWgslHas) {
  const Params params{{"n", 3001}, {"steps", 37}, {"dtype", GetParam()}};
  if (GetParam() == "bf16") return expect_skipped("peak", params, "no arithmetic in bf16");
  expect_right("peak", params);
}

TEST(Wgsl, ChasesPointersAndLaunchesNothing) {
  expect_right("latency", Params{{"bytes", 1U << 16U}, {"loads", 70001}});
  expect_right("launch", {});
}

TEST(Wgsl, FoldsAGridThatOneDimensionCannotHold) {
  expect_right("conv2d", Params{{"h", 4099}, {"c", 1}, {"r", 1}, {"dtype", "bf16"}});
}

TEST(Wgsl, SumsDeeperThanLavapipeCanLoopElementByElement) {
  expect_right("gemm", Params{{"m", 2}, {"n", 3}, {"k", 70001}});
}

TEST(Wgsl, SkipsWhatLavapipeWouldCutShort) {
  const char* limit = "max_loop_iterations";
  expect_skipped("gemm", Params{{"m", 1}, {"k", 1U << 20U}}, limit);
  expect_skipped("conv2d", Params{{"h", 1}, {"c", 70000}, {"k", 1}, {"r", 1}}, limit);
  expect_skipped("attention", Params{{"heads", 1}, {"seq", 1}, {"kv_seq", 1U << 18U}}, limit);
  expect_skipped("peak", Params{{"n", 1}, {"steps", 1U << 20U}}, limit);
  expect_skipped("latency", Params{{"bytes", 4096}, {"loads", 1U << 20U}}, limit);
}

TEST(Wgsl, SkipsTensorsThatItCannotBindOrIndex) {
  expect_skipped("vector_add", Params{{"n", 1U << 29U}}, "buffer");
  expect_skipped("vector_add", Params{{"n", (1U << 31U) + 1}, {"dtype", "f16"}}, "2^31");
  expect_skipped("gemm", Params{{"m", 1}, {"lda", uint64_t{1} << 32U}}, "LDA is 4294967296");
}

TEST(Wgsl, TransfersInEachDirectionThatWgpuHas) {
  for (const char* direction : {"h2d", "d2h"}) {
    expect_right("transfer", Params{{"direction", direction}, {"bytes", 4100}});
    expect_right("transfer",
                 Params{{"direction", direction}, {"bytes", 4099}, {"memory", "pageable"}});
  }
  expect_right("transfer", Params{{"direction", "d2d"}, {"bytes", 4100}});
  expect_skipped("transfer", Params{{"direction", "d2d"}, {"bytes", 4099}}, "multiples of 4");
}

TEST(Wgsl, IsTimedByTimestampsWithAColdCache) {
  const TrialOutcome outcome = run("vector_add", Params{{"n", 4096}}, true);
  EXPECT_EQ(outcome.status, "ok") << outcome.message;
  EXPECT_EQ(outcome.timer, "timestamps");
  EXPECT_THAT(outcome.warnings, testing::IsEmpty());
}

}  // namespace
}  // namespace assay::test
