#include <cstdlib>

#include "common/tile.hpp"
#include "plugins/solutions/cublas/lt.hpp"
#include "tests/plugins/backends/cuda/platform.hpp"
#include "tests/plugins/solutions/knobs/knob_space.hpp"

namespace assay::test {
namespace {

class Cublas : public OnPlatform {
 protected:
  void SetUp() override {
    OnPlatform::SetUp();
    if (mock != nullptr) open_stand_in("mock_cublas");
  }

  /// The sizes differ, so that no confusion of two of them can pass.
  static TrialOutcome multiply(const Value::Map& changes, bool cold = false) {
    Value params = Value::Map{{"m", 24}, {"n", 16}, {"k", 40}};
    for (const auto& [name, value] : changes) params.set(name, value);
    return run_trial({.workload = "gemm",
                      .params = params,
                      .solution = "cublas",
                      .backend = "cuda",
                      .cold = cold});
  }

  static void expect_right(const Value::Map& changes) {
    const TrialOutcome outcome = multiply(changes);
    EXPECT_EQ(outcome.status, "ok") << outcome.message;
  }

  /// A real cuBLAS has some epilogues for some types and cards only.
  void expect_right_if_offered(const Value::Map& changes) const {
    const TrialOutcome outcome = multiply(changes);
    if (mock == nullptr && outcome.status == "skipped") return;
    EXPECT_EQ(outcome.status, "ok") << outcome.message;
  }
};

TEST_P(Cublas, MultipliesRowMajorMatricesWithEveryTransposeBatchAndPadding) {
  for (const bool trans_a : {false, true}) {
    for (const bool trans_b : {false, true}) {
      SCOPED_TRACE(testing::Message() << trans_a << trans_b);
      expect_right({{"trans_a", trans_a}, {"trans_b", trans_b}});
      expect_right({{"trans_a", trans_a},
                    {"trans_b", trans_b},
                    {"batch", 3},
                    {"lda", 43},
                    {"ldb", 47},
                    {"ldc", 19},
                    {"ldd", 21},
                    {"alpha", 0.5},
                    {"beta", -2.0}});
    }
  }
  expect_right({{"m", 1}, {"n", 1}, {"k", 1}});
  expect_right({{"m", 13}, {"n", 1}, {"k", 7}});
}

TEST_P(Cublas, ComputesInThePrecisionAskedForWhateverTheEnvironmentSays) {
  setenv("NVIDIA_TF32_OVERRIDE", "1", 1);
  for (const char* dtype : {"f32", "f64", "f16", "bf16"}) {
    SCOPED_TRACE(dtype);
    expect_right({{"dtype", dtype}, {"alpha", 0.3}, {"beta", 0.7}});
    if (mock == nullptr) expect_right({{"dtype", dtype}, {"m", 128}, {"n", 128}, {"k", 16384}});
  }
  expect_right({{"dtype", "bf16"}, {"out_dtype", "f32"}});
}

TEST_P(Cublas, UsesTf32WhereThatIsTheType) {
  const TrialOutcome outcome = multiply({{"dtype", "tf32"}, {"beta", 0.7}});
  ASSERT_EQ(outcome.status, "ok") << outcome.message;
  if (mock != nullptr) {
    EXPECT_NE(outcome.details["library_index"], multiply({}).details["library_index"]);
  }
}

TEST_P(Cublas, AppliesBiasFactorsAndActivationsAlongTheRightAxis) {
  expect_right({{"bias", "f32"}});
  expect_right({{"bias", "f16"}, {"dtype", "f16"}, {"activation", "relu"}});
  expect_right_if_offered(
      {{"bias", "bf16"}, {"dtype", "bf16"}, {"activation", "gelu"}, {"batch", 2}});
  expect_right_if_offered({{"activation", "gelu"}});
  expect_right_if_offered({{"factor_dim", "n"}, {"beta", 1.0}, {"batch", 2}});
}

TEST_P(Cublas, IsRightWhenItRoundsBeforeItsEpilogueAndTakesTheHardwaresTanh) {
  for (const char* dtype : {"f16", "bf16", "f32"}) {
    for (const char* activation : {"none", "relu", "gelu"}) {
      for (const char* bias : {"none", dtype}) {
        SCOPED_TRACE(testing::Message() << dtype << " " << activation << " " << bias);
        expect_right_if_offered({{"dtype", dtype}, {"activation", activation}, {"bias", bias}});
      }
    }
  }
  expect_right({{"dtype", "bf16"}, {"bias", "bf16"}, {"alpha", 7.0}, {"beta", -3.0}, {"k", 256}});
}

TEST_P(Cublas, MultipliesIn8And4BitsWithEachModeOfScaling) {
  expect_right({{"dtype", "i8"}, {"k", 48}, {"alpha", -2}, {"beta", 3}, {"batch", 2}});
  const auto expect_scaled = [&](Value::Map changes, int m, int n, int k) {
    changes.insert(changes.end(), {{"m", m}, {"n", n}, {"k", k}});
    expect_right_if_offered(changes);
  };
  expect_scaled({{"dtype", "f8e5m2"}, {"b_dtype", "f8e4m3"}, {"scale", "tensor"}, {"bias", "bf16"}},
                3, 8, 16);
  expect_scaled({{"dtype", "f8e4m3"}, {"scale", "row"}, {"out_dtype", "f32"}}, 3, 8, 16);
  expect_scaled({{"dtype", "f8e4m3"}, {"scale", "block"}}, 4, 8, 256);
  expect_scaled({{"dtype", "f8e4m3"}, {"scale", "block"}, {"scale_dtype", "f8e8m0"}}, 2, 8, 160);
  expect_scaled({{"dtype", "f4e2m1"}, {"scale", "block"}, {"scale_dtype", "f8e4m3"}}, 1, 136, 96);
}

TEST_P(Cublas, MultipliesGroups) {
  for (const auto& [dtype, scale] : {std::pair{"bf16", "none"},
                                     {"i8", "none"},
                                     {"f8e4m3", "tensor"},
                                     {"f8e4m3", "row"},
                                     {"f4e2m1", "block"}}) {
    Value params = Value::Map{{"groups", 4}, {"m", 7},         {"n", 8},
                              {"k", 32},     {"dtype", dtype}, {"scale", scale}};
    if (params["scale"] == "block") params.set("scale_dtype", "f8e4m3");
    const TrialOutcome outcome = run_trial(
        {.workload = "grouped_gemm", .params = params, .solution = "cublas", .backend = "cuda"});
    if (mock == nullptr && outcome.status == "skipped" && params["dtype"] != "bf16") continue;
    EXPECT_EQ(outcome.status, "ok") << dtype << " " << scale << ": " << outcome.message;
  }
}

TEST_P(Cublas, SaysWhatItCannotExpress) {
  const std::vector<std::pair<Value::Map, std::string>> refusals{
      {{{"acc_dtype", "f64"}}, "accumulates f32 in f32 only"},
      {{{"out_dtype", "f16"}}, "cannot store a product of f32 as f16"},
      {{{"bias", "f16"}}, "bias of the output's type"},
      {{{"factor_dim", "m"}}, "along n only"},
      {{{"factor_dim", "n"}, {"alpha", 2.0}}, "not both"},
      {{{"dtype", "bf16"}, {"b_dtype", "i8"}}, "no product of bf16 by i8"},
      {{{"dtype", "f8e5m2"}}, "no product of f8e5m2 by f8e5m2"},
      {{{"dtype", "i8"}, {"scale", "row"}}, "no scales for integers"},
      {{{"dtype", "f8e4m3"}, {"scale", "row"}, {"a_scale", "tensor"}}, "a and b alike"},
      {{{"dtype", "f4e2m1"}, {"scale", "block"}}, "blocks of 16"},
      {{{"dtype", "f8e4m3"}, {"k", 41}}, "no algorithm"},
      {{{"m", 1}, {"lda", 1LL << 31}}, "lda up to 2^31 - 1"}};
  for (const auto& [changes, reason] : refusals) {
    const TrialOutcome outcome = multiply(changes);
    EXPECT_EQ(outcome.status, "skipped") << reason;
    EXPECT_THAT(outcome.message, testing::HasSubstr(reason));
  }
}

TEST_P(Cublas, IsTracedWithAColdCache) {
  const TrialOutcome outcome = multiply({}, true);
  ASSERT_EQ(outcome.status, "ok") << outcome.message;
  EXPECT_EQ(outcome.timer, "trace");
  if (mock == nullptr) return;
  EXPECT_THAT(outcome.samples_ns,
              testing::Each(testing::AllOf(testing::Ge(MockDriver::work_ns),
                                           testing::Lt(MockDriver::distraction_ns))));
  EXPECT_GT(mock->flushed_bytes, 0U);
}

Trial searching(const char* dtype, int n) {
  return {.workload = "gemm",
          .params = Value::Map{{"m", 24}, {"n", n}, {"k", 72}, {"dtype", dtype}},
          .solution = "cublas",
          .backend = "cuda"};
}

TEST_P(Cublas, OffersASearchOnlyAlgorithmsThatAreRight) {
  expect_right_over_knobs("cublas", searching("f32", 16), 12);
  expect_right_over_knobs("cublas", searching("bf16", 19), 12);
}

TEST_P(Cublas, NamesItsAlgorithmsAlikeInASearchAndUnderALimitOnWorkspace) {
  const auto names = [](uint64_t flags, uint64_t limit) {
    return knob_space("cublas", searching("f32", 16), flags, limit)["algorithm"].list();
  };
  const Value::List usual = names(0, UINT64_MAX);
  const Value::List all = names(ASSAY_JOB_EXHAUSTIVE, UINT64_MAX);
  EXPECT_GT(all.size(), usual.size());
  EXPECT_EQ(all.front(), usual.front());
  for (const Value::List& fewer : {usual, names(0, 0), names(ASSAY_JOB_EXHAUSTIVE, 4096)}) {
    for (const Value& name : fewer) EXPECT_EQ(std::ranges::count(all, name), 1) << name.text();
  }
  if (mock == nullptr) return;
  EXPECT_EQ(usual.front().text(), "a7t2k5r2");
  EXPECT_EQ(names(0, 4096).front().text(), "a7t11");
  EXPECT_EQ(std::ranges::count(names(ASSAY_JOB_EXHAUSTIVE, 4096), "a7t2k2r2c3"), 1);
  EXPECT_EQ(std::ranges::count(names(ASSAY_JOB_EXHAUSTIVE, 4095), "a7t2k2r2c3"), 0);
}

TEST_P(Cublas, StatesTheLibrarysIndexAndTheTileByOurAxes) {
  const Value details = multiply({}).details;
  ASSERT_TRUE(details.has("library_index"));
  if (mock == nullptr) return;
  EXPECT_EQ(details["library_index"].count(), 7U);
  EXPECT_EQ(details["tile"], (Tile{.extent = {24, 16}, .size = {16, 8}, .split_k = 5}.described()));
}

TEST(CublasLibrary, IsOneThatTheDriverRunsIfThereIsOne) {
  EXPECT_EQ(cublas::sonames_for(12).front(), "libcublasLt.so.12");
  EXPECT_THAT(cublas::sonames_for(12), testing::Contains("libcublasLt.so.13"));
}

using CublasStarting = Cublas;

TEST_P(CublasStarting, SkipsOnAnOldDriverOrAnUnknownCardAndFailsOnABrokenOne) {
  const auto expect = [&](cublasStatus_t started, const char* status, const char* text) {
    mock->library_start_result = started;
    const TrialOutcome outcome = multiply({});
    EXPECT_EQ(outcome.status, status) << text;
    EXPECT_THAT(outcome.message, testing::HasSubstr(text));
  };
  expect(CUBLAS_STATUS_NOT_INITIALIZED, "failed", "cuBLAS, starting");
  expect(CUBLAS_STATUS_ARCH_MISMATCH, "skipped", "no kernels for the card");
  mock->version = 12080;
  expect(CUBLAS_STATUS_NOT_INITIALIZED, "skipped", "the driver, or install cuBLAS for CUDA 12");
  mock->library_version = 12090;
  expect(CUBLAS_STATUS_SUCCESS, "ok", "");
}

INSTANTIATE_TEST_SUITE_P(Mock, CublasStarting, testing::Values(Platform{"cuda", "cuda", true}),
                         platform_name);
INSTANTIATE_TEST_SUITE_P(Mock, Cublas, testing::Values(Platform{"cuda", "cuda", true}),
                         platform_name);
INSTANTIATE_TEST_SUITE_P(Gpu, Cublas, testing::Values(Platform{"cuda", "cuda"}), platform_name);

}  // namespace
}  // namespace assay::test
