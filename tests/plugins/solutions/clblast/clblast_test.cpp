#include "tests/plugins/backends/opencl/targets.hpp"
#include "tests/support/pocl.hpp"

namespace assay::test {
namespace {

using Map = Value::Map;

Trial trial(const char* workload, const Map& params) {
  return {.workload = workload, .params = params, .solution = "clblast"};
}

struct Clblast : OnDevices {
  Clblast() : OnDevices({"opencl"}) { turn_off_pocl_optimiser(); }
};
ON_POCL_AND_GPUS(Clblast);

TEST_P(Clblast, GemmIsRightWithPaddingBetaAndBatches) {
  expect_right_on_all(trial("gemm", {{"m", 1}}));
  expect_right_on_all(trial("gemm", {{"m", 67}, {"n", 31}, {"k", 43}, {"lda", 50}, {"ldd", 33}}));
  expect_right_on_all(trial("gemm", {{"m", 13},
                                     {"n", 37},
                                     {"k", 5},
                                     {"batch", 3},
                                     {"trans_a", true},
                                     {"alpha", 0.5},
                                     {"beta", 2.0},
                                     {"ldc", 41},
                                     {"ldb", 40}}));
}

TEST_P(Clblast, NamesItsKernelWithTheTuningThatItFound) {
  const TrialOutcome outcome = run_on(pocl(), trial("gemm", {{"m", 1}}));
  const std::string kernel = outcome.details["kernel"].text();
  EXPECT_TRUE(kernel.starts_with("XgemmDirect ") && kernel.find(" WGD=") != kernel.npos) << kernel;
}

TEST_P(Clblast, CopyDotAndSumAreRight) {
  for (const int n : {1, 100'003}) {
    expect_right_on_all(trial("bandwidth", {{"n", n}, {"op", "copy"}}));
    expect_right_on_all(trial("bandwidth", {{"n", n}, {"op", "dot"}, {"dtype", "f64"}}));
    expect_right_on_all(trial("reduction", {{"n", n}}));
  }
}

TEST_P(Clblast, WhatItCannotDoAsAskedIsSkippedWithTheReason) {
  expect_skipped_on_all(trial("gemm", {{"m", 8}, {"dtype", "f16"}}), "no f16 routines");
  expect_skipped_on_all(trial("gemm", {{"m", 8}, {"acc_dtype", "f64"}}), "accumulates");
  expect_skipped_on_all(trial("gemm", {{"m", 8}, {"out_dtype", "bf16"}}), "one type");
  expect_skipped_on_all(trial("gemm", {{"m", 8}, {"activation", "relu"}}), "activation");
  expect_skipped_on_all(trial("bandwidth", {{"n", 8}}), "no routine for triad");
}

}  // namespace
}  // namespace assay::test
