// The kernels in WGSL and HLSL, on lavapipe through each backend and under the host's verifier.
// Each problem is compiled anew and run some fifty times, so each is made to cover as much as it
// can, and most take small tiles and groups, at whose edges even a small problem has work.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <assay/text.hpp>

#include "common/tile.hpp"
#include "targets.hpp"

namespace assay::test {
namespace {

using testing::HasSubstr;
using Params = Value::Map;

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

class OnBackend {
 protected:
  explicit OnBackend(std::string name) : backend(std::move(name)) {}

  Value fact(const char* name) const {
    const uint32_t device = lavapipe_on(backend);
    return devices_of(backend).at(device)[name];
  }

  TrialOutcome run(const std::string& workload, const Value& params, const Value& knobs = {},
                   bool cold = false) const {
    return run_trial({.workload = workload,
                      .params = params,
                      .solution = "portable",
                      .backend = backend,
                      .device = lavapipe_on(backend),
                      .knobs = knobs,
                      .cold = cold});
  }

  TrialOutcome expect_right(const std::string& workload, const Value& params,
                            const Value& knobs = {}) const {
    const TrialOutcome outcome = run(workload, params, knobs);
    EXPECT_EQ(outcome.status, "ok")
        << workload << text_of(params) << text_of(knobs) << ": " << outcome.message;
    return outcome;
  }

  void expect_skipped(const std::string& workload, const Value& params, const std::string& reason,
                      const Value& knobs = {}) const {
    const TrialOutcome outcome = run(workload, params, knobs);
    EXPECT_EQ(outcome.status, "skipped") << workload << text_of(params);
    EXPECT_THAT(outcome.message, HasSubstr(reason));
  }

  std::string backend;
};

class Shaders : public testing::TestWithParam<std::string>, protected OnBackend {
 protected:
  Shaders() : OnBackend(GetParam()) {}
};

INSTANTIATE_TEST_SUITE_P(, Shaders, testing::Values(BUILT_BACKENDS),
                         [](const auto& each) { return each.param; });

TEST_P(Shaders, StatesItsTileOverEachGroupOfAConvolution) {
  const Params params{{"batch", 2}, {"h", 11}, {"w", 9}, {"c", 2}, {"k", 70}, {"groups", 2}};
  const uint64_t threads = backend == "wgpu" ? 256 : 64;
  const Tile tile{.extent = {126, 35}, .size = {64, 64}, .batch = 2, .threads = threads};
  EXPECT_EQ(run("conv2d", params, Params{{"tile", 64}}).details["tile"], tile.described());
}

TEST_P(Shaders, TakesSmallerTilesForSmallerProblems) {
  const auto usual_tile = [&](uint64_t batch, uint64_t side) {
    const Params params{{"batch", batch}, {"m", side}, {"n", side}, {"k", 1}};
    return run("gemm", params, Params{{"tile", 1}}).message;  // It lists the default first.
  };
  EXPECT_THAT(usual_tile(1, 256), HasSubstr("takes 64,"));
  EXPECT_THAT(usual_tile(1, 128), HasSubstr("takes 32,"));
  EXPECT_THAT(usual_tile(16, 64), HasSubstr("takes 64,"));
  EXPECT_THAT(usual_tile(100, 9), HasSubstr("takes 16,"));
}

/// A backend and a type.
using Setting = std::pair<std::string, std::string>;

const std::vector<std::string> types{"f32", "f64", "f16", "bf16"};

std::vector<Setting> settings() {
  std::vector<Setting> all;
  for (const std::string backend : {BUILT_BACKENDS}) {
    for (const std::string& type : types) {
      // The two share their source, so one of them takes each type but f32. `plugin check` runs
      // every workload in every type on both.
      const bool is_others = (backend == "vulkan" && type == "bf16") ||
                             (backend == "d3d12" && (type == "f64" || type == "f16"));
      if (!is_others) all.emplace_back(backend, type);
    }
  }
  return all;
}

/// One setting, with random numbers of its own.
class ShadersInEachType : public testing::TestWithParam<Setting>, protected OnBackend {
 protected:
  ShadersInEachType() : OnBackend(GetParam().first) {
    for (const char letter : backend + type())
      state_ = state_ * 257 + static_cast<uint64_t>(letter);
  }

  static const std::string& type() { return GetParam().second; }

  void check(const std::string& workload, Params params, const Value& knobs = {}) const {
    params.emplace_back("dtype", type());
    expect_right(workload, params, knobs);
  }

  /// The knobs of a tiling. The types take turns, so that each `turn` meets several tilings.
  Value tiling(size_t turn) const {
    turn += static_cast<size_t>(std::ranges::find(types, type()) - types.begin());
    return Params{{"tile", std::array{64, 16, 32, 16}[turn % 4]}};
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

INSTANTIATE_TEST_SUITE_P(, ShadersInEachType, testing::ValuesIn(settings()), [](const auto& each) {
  return each.param.first + "_" + each.param.second;
});

TEST_P(ShadersInEachType, MapsElementsWhateverTheLastVectorHolds) {
  for (const int n : {1, 2, 1031}) check("vector_add", {{"n", n}});
  for (const char* op : {"copy", "scale", "add", "triad"}) {
    check("bandwidth", {{"op", op}, {"n", between(1, 5000)}});
  }
  for (const char* op : {"relu", "gelu", "silu", "exp"}) {
    check("elementwise", {{"op", op}, {"n", between(3000, 20000)}});
  }
}

TEST_P(ShadersInEachType, FoldsInOnePassAndInTwo) {
  check("reduction", {{"op", "sum"}, {"n", 1}});
  check("reduction", {{"op", "sum"}, {"n", 32771}});
  check("reduction", {{"op", "max"}, {"n", 1}});
  check("reduction", {{"op", "max"}, {"n", between(17000, 70000)}});
  check("bandwidth", {{"op", "dot"}, {"n", between(17000, 70000)}});
}

TEST_P(ShadersInEachType, NormalisesRowsOfWholeVectorsAndOfOthers) {
  for (const char* workload : {"rmsnorm", "softmax"}) {
    check(workload, {{"rows", 7}, {"columns", 4 * between(0, 90) + between(1, 3)}});
    check(workload, {{"rows", 3}, {"columns", 4 * between(40, 700)}});
  }
}

TEST_P(ShadersInEachType, GatesAndRotates) {
  check("swiglu", {{"rows", 3}, {"columns", between(1, 700)}});
  for (const char* pairing : {"half", "adjacent"}) {
    for (const uint64_t pairs : {4 * between(1, 9), between(0, 5) * 4 + between(1, 3)}) {
      check("rope", {{"tokens", 9},
                     {"heads", 5},
                     {"head_dim", 2 * pairs},
                     {"context", 31},
                     {"pairing", pairing}});
    }
  }
}

TEST_P(ShadersInEachType, MultipliesSizesOfOneAndPrimes) {
  check("gemm", {{"m", 1}, {"n", 1}, {"k", 1}});
  check("gemm", {{"m", 67}, {"n", 131}, {"k", 37}}, tiling(0));
}

TEST_P(ShadersInEachType, MultipliesInEachLayoutWithRandomPaddingAndEpilogues) {
  for (const size_t layout : {0U, 1U, 2U, 3U}) {
    const bool trans_a = layout % 2 == 1;
    const bool trans_b = layout / 2 == 1;
    const Value knobs = tiling(layout);
    const uint64_t tile = knobs["tile"].count();
    const uint64_t m = between(1, 2 * tile + 12);
    const uint64_t n = between(1, 2 * tile + 12);
    const uint64_t k = between(1, 70);
    // Half the time a multiple of four, which takes the path of whole vectors.
    const auto padded = [&](uint64_t row) {
      return between(0, 1) == 0 ? row / 4 * 4 + 4 : row + between(0, 3);
    };
    check("gemm",
          {{"m", m},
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
           {"bias", one_of({"none", "f32", fact("f64") == true ? "f64" : "f32", "f16", "bf16"})},
           {"activation", one_of({"none", "relu", "gelu"})},
           {"factor_dim", one_of({"none", "m", "n"})}},
          knobs);
  }
}

TEST_P(Shaders, MultipliesInMixedTypes) {
  const auto check = [&](const char* in, const std::string& sum, const char* out) {
    const Params params{{"m", 17},           {"n", 22},     {"k", 20},          {"beta", 1.0},
                        {"factor_dim", "n"}, {"dtype", in}, {"acc_dtype", sum}, {"out_dtype", out}};
    if (sum == "f64" && backend == "d3d12") return expect_skipped("gemm", params, "no f64");
    expect_right("gemm", params);
  };
  check("bf16", "f32", "f32");
  check("f16", "f64", "bf16");
  check("f32", "f64", "f64");
  check("f64", "f64", "f16");
}

TEST_P(Shaders, MultipliesInTilesOf128InHlsl) {
  const Params params{{"m", 131}, {"n", 129}, {"k", 19}, {"trans_a", true}};
  if (backend == "wgpu") return expect_skipped("gemm", params, "takes", Params{{"tile", 128}});
  expect_right("gemm", params, Params{{"tile", 128}});
}

/// In f16 the tests above, and this lavapipe's cooperative matrices, cover the layouts.
TEST_P(Shaders, UsesCooperativeMatricesOnVulkan) {
  const Params chains{{"dtype", "f16"}, {"unit", "matrix"}, {"n", 7}, {"steps", 5}};
  if (backend != "vulkan") return expect_skipped("peak", chains, "cooperative matrices");
  expect_right("peak", chains);

  const Params params{{"m", 9}, {"n", 70}, {"k", 40}, {"dtype", "f16"}, {"out_dtype", "f32"}};
  const TrialOutcome usual = expect_right("gemm", params);
  EXPECT_EQ(usual.details["unit"], "matrix");
  EXPECT_EQ(usual.details["tile"]["threads"], 32);  // Four subgroups of eight.
  const Params vector{{"unit", "vector"}};
  EXPECT_EQ(expect_right("gemm", params, vector).details["unit"], "vector");
}

TEST_P(ShadersInEachType, ConvolvesTiledAndDirectly) {
  check("conv2d", {{"h", 1}, {"c", 1}, {"r", 1}});
  check("conv2d", {{"h", 7}, {"w", 5}, {"c", 13}, {"groups", 13}, {"pad", 1}});
  check("conv2d", {{"h", 5},
                   {"c", 12},
                   {"k", type() == "f32" ? 12 : 18},
                   {"groups", type() == "f32" ? 12 : 6}});
  check("conv2d", {{"h", 9}, {"c", 8}, {"k", 68}, {"pad", 1}}, tiling(1));
  const uint64_t groups = between(2, 3);
  check("conv2d",
        {{"batch", between(1, 3)},
         {"h", between(7, 13)},
         {"w", between(7, 13)},
         {"c", groups * (2 * between(0, 4) + 1)},
         {"k", groups * between(5, 70)},
         {"r", between(1, 4)},
         {"s", between(1, 4)},
         {"stride", between(1, 3)},
         {"pad", between(0, 3)},
         {"dilation", between(1, 2)},
         {"groups", groups}},
        tiling(0));
}

TEST_P(ShadersInEachType, AttendsWithAndWithoutAMask) {
  check("attention", {{"heads", 1}, {"seq", 1}, {"head_dim", 1}});
  // Larger tiles are slow to compile, so f32 takes one without a mask, and another type with one.
  const Value unmasked = Params{{"tile", type() == "f32" ? 64 : 16}};
  const bool is_larger = type() == (backend == "d3d12" ? "bf16" : "f16");
  const Value masked = Params{{"tile", !is_larger ? 16 : backend == "wgpu" ? 32 : 64}};
  const uint64_t tile = unmasked["tile"].count();
  check("attention",
        {{"heads", 2}, {"seq", tile + 3}, {"kv_seq", 2 * tile + 3}, {"head_dim", tile + 7}},
        unmasked);
  const uint64_t seq = between(33, 45);
  check("attention",
        {{"batch", 2},
         {"heads", 4},
         {"kv_heads", 2},
         {"seq", seq},
         {"kv_seq", seq + between(0, 20)},
         {"head_dim", 4 * between(1, 4)},
         {"causal", true}},
        masked);
}

TEST_P(ShadersInEachType, RunsChainsOfMultiplyAddsInTheTypesThatItHas) {
  const Params params{{"n", 3001}, {"steps", 37}, {"dtype", type()}};
  if (type() == "bf16") return expect_skipped("peak", params, "no arithmetic in bf16");
  expect_right("peak", params);
  if (backend == "d3d12") expect_skipped("peak", Params{{"dtype", "f16"}}, "no arithmetic in f16");
}

TEST_P(Shaders, ChasesPointersAndLaunchesNothing) {
  expect_right("latency", Params{{"bytes", 1U << 16U}, {"loads", 70001}});
  expect_right("launch", {});
}

TEST_P(Shaders, FoldsAGridThatOneDimensionCannotHold) {
  const int side = backend == "wgpu" ? 727 : 1027;  // For just over 65535 workgroups.
  expect_right("conv2d", Params{{"h", side}, {"c", 1}, {"r", 1}, {"dtype", "bf16"}},
               Params{{"threads", 8}});
}

TEST_P(Shaders, SumsDeeperThanLavapipeCanLoopElementByElement) {
  expect_right("gemm", Params{{"m", 2}, {"n", 3}, {"k", 70001}});
}

TEST_P(Shaders, SkipsWhatLavapipeWouldCutShort) {
  const char* limit = "max_loop_iterations";
  ASSERT_EQ(fact(limit).is_null(), backend == "vulkan");  // Its lavapipe is newer, and has none.
  if (backend == "vulkan") return;
  expect_skipped("gemm", Params{{"m", 1}, {"k", 1U << 20U}}, limit);
  expect_skipped("conv2d", Params{{"h", 1}, {"c", 70000}, {"k", 1}, {"r", 1}}, limit);
  expect_skipped("attention", Params{{"heads", 1}, {"seq", 1}, {"kv_seq", 1U << 18U}}, limit);
  expect_skipped("peak", Params{{"n", 1}, {"steps", 1U << 20U}}, limit);
  expect_skipped("latency", Params{{"bytes", 4096}, {"loads", 1U << 20U}}, limit);
}

TEST_P(Shaders, SkipsTensorsThatItCannotBindOrIndex) {
  expect_skipped("vector_add", Params{{"n", 1U << 29U}}, "buffer");
  expect_skipped("vector_add", Params{{"n", (1U << 31U) + 1}, {"dtype", "f16"}}, "2^31");
  expect_skipped("gemm", Params{{"m", 1}, {"lda", uint64_t{1} << 32U}}, "LDA is 4294967296");
}

class WgpuTrial : public testing::Test, protected OnBackend {
 protected:
  WgpuTrial() : OnBackend("wgpu") {}
};

TEST_F(WgpuTrial, TransfersInEachDirectionThatWgpuHas) {
  for (const char* direction : {"h2d", "d2h"}) {
    expect_right("transfer", Params{{"direction", direction}, {"bytes", 4100}});
    expect_right("transfer",
                 Params{{"direction", direction}, {"bytes", 4099}, {"memory", "pageable"}});
  }
  expect_right("transfer", Params{{"direction", "d2d"}, {"bytes", 4100}});
  expect_skipped("transfer", Params{{"direction", "d2d"}, {"bytes", 4099}}, "multiples of 4");
}

TEST_F(WgpuTrial, IsTimedByTimestampsWithAColdCache) {
  const TrialOutcome outcome = run("vector_add", Params{{"n", 4096}}, {}, true);
  EXPECT_EQ(outcome.status, "ok") << outcome.message;
  EXPECT_EQ(outcome.timer, "timestamps");
  EXPECT_THAT(outcome.warnings, testing::IsEmpty());
}

}  // namespace
}  // namespace assay::test
