// PoCL takes a second or so to compile each variant. Sizes are arguments, so a test pins the knobs
// and runs many shapes through few variants.
#include <array>

#include "tests/plugins/backends/opencl/targets.hpp"

namespace assay::test {
namespace {

using Map = Value::Map;

constexpr std::array dtypes{"f32", "f64", "f16", "bf16"};

Value gpu_chunks() { return Map{{"threads", 256}, {"packs", 2}, {"pack_bytes", 16}}; }
Value tile(int m, int n, int k) { return Map{{"tile_m", m}, {"tile_n", n}, {"tile_k", k}}; }

Value merged(Value settings, const Map& more) {
  for (const auto& [name, value] : more) settings.set(name, value);
  return settings;
}

class Portable : public OnDevices {
 protected:
  Portable() : OnDevices({BUILT_BACKENDS}) {}

  void check(const char* workload, const Value& params, const Value& knobs = {}) {
    expect_right_on_all({.workload = workload,
                         .params = params,
                         .solution = "portable",
                         .knobs = knobs,
                         .seed = static_cast<uint64_t>(draw(1, 1'000'000))});
  }

  /// The same on every run and every machine.
  int draw(int least, int most) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return least + static_cast<int>((state_ >> 33U) % static_cast<uint64_t>(most - least + 1));
  }

  /// Shapes that are aligned, that are not, and that have padding of either kind.
  void check_gemms(const Map& fixed, const Value& knobs) {
    const Value base = fixed;
    const bool trans_a = base["trans_a"] == true;
    const bool trans_b = base["trans_b"] == true;
    check("gemm", merged(base, {{"m", 1}, {"n", 1}, {"k", 1}}), knobs);
    check("gemm", merged(base, {{"m", 131}, {"n", 67}, {"k", 37}}), knobs);
    check("gemm", merged(base, {{"m", 128}, {"n", 256}, {"k", 32}}), knobs);
    for (const int step : {1, 4, 1, 4}) {
      const int m = draw(1, 170);
      const int n = draw(1, 170);
      const int k = draw(1, 70);
      const auto pitch = [&](int columns) { return (columns / step + draw(1, 3)) * step; };
      Value params = merged(base, {{"m", m}, {"n", n}, {"k", k}, {"batch", draw(1, 3)}});
      params.set("lda", pitch(trans_a ? m : k));
      params.set("ldb", pitch(trans_b ? k : n));
      params.set("ldd", pitch(n));
      if (base.has("beta")) params.set("ldc", pitch(n));
      check("gemm", params, knobs);
    }
  }

  void check_convolutions(const char* dtype, int channel_step, const Value& knobs) {
    for (int shape = 0; shape < 8; ++shape) {
      const int groups = draw(1, 3);
      const int r = draw(1, 3);
      const int s = draw(1, 4);
      const int dilation = draw(1, 2);
      // Channels that come in fours and channels that do not are two variants.
      const int group_c = channel_step == 4 ? 4 * draw(1, 4) : 2 * draw(0, 4) + 1;
      check("conv2d",
            Map{{"dtype", dtype},
                {"batch", draw(1, 3)},
                {"h", (r - 1) * dilation + draw(1, 13)},
                {"w", (s - 1) * dilation + draw(1, 13)},
                {"c", groups * group_c},
                {"k", groups * draw(1, 40)},
                {"r", r},
                {"s", s},
                {"stride", draw(1, 3)},
                {"pad", draw(0, 2)},
                {"dilation", dilation},
                {"groups", groups}},
            knobs);
    }
  }

  void check_attentions(const char* dtype, int least_dim, int most_dim, const Value& knobs) {
    for (int shape = 0; shape < 6; ++shape) {
      const int kv_heads = draw(1, 2);
      const int seq = shape == 0 ? 1 : draw(2, 90);
      const bool causal = shape % 2 == 1;
      check("attention",
            Map{{"dtype", dtype},
                {"batch", draw(1, 2)},
                {"heads", kv_heads * draw(1, 3)},
                {"kv_heads", kv_heads},
                {"seq", seq},
                {"kv_seq", causal ? seq + (shape - 1) * draw(0, 20) : draw(1, 140)},
                {"head_dim", shape < 3 ? draw(least_dim, most_dim) : most_dim},
                {"causal", causal}},
            knobs);
    }
  }

 private:
  uint64_t state_ = 2024;
};
ON_POCL_AND_GPUS(Portable);

TEST_P(Portable, VectorAddIsRightInEveryTypeAroundTheEdgesOfChunks) {
  for (const char* dtype : dtypes) {
    for (const int n : {1, 7, 2047, 4096, 4097, 65537, draw(1, 100'000)}) {
      check("vector_add", Map{{"n", n}, {"dtype", dtype}}, gpu_chunks());
    }
  }
}

TEST_P(Portable, EveryBandwidthOperationIsRightWithTheDevicesOwnKnobs) {
  for (const char* op : {"copy", "scale", "add", "triad", "dot"}) {
    for (const int n : {1, 100'003}) check("bandwidth", Map{{"n", n}, {"op", op}});
  }
}

TEST_P(Portable, EveryElementwiseFunctionIsRightInWideAndNarrowTypes) {
  for (const auto& [op, dtype] : Map{{"relu", "bf16"},
                                     {"gelu", "f32"},
                                     {"gelu", "f64"},
                                     {"silu", "f32"},
                                     {"silu", "f16"},
                                     {"exp", "f32"}}) {
    check("elementwise", Map{{"n", 20'011}, {"op", op}, {"dtype", dtype}}, gpu_chunks());
  }
}

TEST_P(Portable, ReductionsAreRightWithOneBlockAndWithMoreChunksThanBlocks) {
  const auto check_sizes = [&](const char* workload, const char* op, const char* dtype) {
    for (const int n : {1, 1021, 8192, 300'007, draw(1, 100'000)}) {
      check(workload, Map{{"n", n}, {"op", op}, {"dtype", dtype}}, gpu_chunks());
    }
  };
  check_sizes("reduction", "sum", "f32");
  check_sizes("reduction", "sum", "f16");
  check_sizes("reduction", "max", "f64");
  check_sizes("bandwidth", "dot", "bf16");
}

TEST_P(Portable, GemmIsRightInTheLargestTile) { check_gemms({}, tile(128, 128, 8)); }

TEST_P(Portable, GemmIsRightInEveryTypeAndLayout) {
  check_gemms({{"dtype", "f64"}, {"trans_a", true}}, tile(32, 64, 8));
  check_gemms({{"dtype", "f16"}, {"trans_b", true}}, tile(64, 16, 16));
  check_gemms({{"dtype", "bf16"}, {"trans_a", true}, {"trans_b", true}}, tile(16, 16, 8));
}

TEST_P(Portable, GemmAppliesEveryTermOfItsFormula) {
  check_gemms({{"alpha", 0.5},
               {"beta", -2.0},
               {"bias", "f16"},
               {"activation", "gelu"},
               {"factor_dim", "m"}},
              tile(16, 32, 8));
  check_gemms({{"dtype", "bf16"},
               {"out_dtype", "f32"},
               {"acc_dtype", "f64"},
               {"bias", "f32"},
               {"activation", "relu"},
               {"factor_dim", "n"}},
              tile(16, 16, 8));
}

TEST_P(Portable, GemmTakesABatchPastTheLimitOfAGridsSecondAxis) {
  check("gemm", Map{{"m", 1}, {"n", 2}, {"k", 3}, {"batch", 66'000}});
}

TEST_P(Portable, ATileTooLargeForSharedMemoryIsSkipped) {
  expect_skipped_on_all({.workload = "gemm",
                         .params = Map{{"m", 8}},
                         .solution = "portable",
                         .knobs = tile(128, 128, 32)},
                        "shared memory");
}

TEST_P(Portable, ConvolutionIsRightWhenChannelsComeInFours) {
  check_convolutions("f32", 4, tile(128, 64, 8));
  check_convolutions("f16", 4, tile(16, 16, 16));
}

TEST_P(Portable, ConvolutionIsRightWithOddChannels) {
  check_convolutions("f64", 1, tile(32, 16, 8));
  check_convolutions("bf16", 1, tile(16, 16, 8));
}

TEST_P(Portable, AttentionIsRightInTheLargestTile) {
  check_attentions("f32", 65, 128, tile(64, 64, 8));
}

TEST_P(Portable, AttentionIsRightInEveryTypeAndWithHeadsSplitAmongBlocks) {
  check_attentions("f64", 1, 16, tile(32, 16, 8));
  check_attentions("f16", 1, 32, tile(16, 32, 16));
  check_attentions("bf16", 49, 80, tile(16, 16, 8));
}

TEST_P(Portable, TheMicrobenchmarksAreRight) {
  check("launch", {});
  check("latency", Map{{"bytes", 65536}, {"loads", 101}});
  for (const int n : {1, 5003}) {
    check("peak", Map{{"n", n}, {"steps", 37}});
    check("peak", Map{{"n", n}, {"steps", 37}, {"dtype", "f64"}});
    check("peak", Map{{"n", n}, {"steps", 37}}, Map{{"threads", 256}, {"chains", 8}});
  }
}

TEST_P(Portable, PeakInSixteenBitsRunsOnlyWhereTheDeviceComputesInThem) {
  for (const Target& target : targets()) {
    for (const std::string dtype : {"f16", "bf16"}) {
      const bool native =
          (target.backend == "cuda" &&
           (dtype == "f16" || std::stoi(target.facts["architecture"].text().substr(3)) >= 80)) ||
          (dtype == "f16" && (target.backend == "hip" || target.facts["f16"] == true));
      const TrialOutcome outcome =
          run_on(target, {.workload = "peak",
                          .params = Map{{"n", 5003}, {"steps", 37}, {"dtype", dtype}},
                          .solution = "portable"});
      EXPECT_EQ(outcome.status, native ? "ok" : "skipped") << outcome.message;
    }
  }
}

}  // namespace
}  // namespace assay::test
