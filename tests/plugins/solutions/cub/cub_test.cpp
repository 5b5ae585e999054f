#include "tests/plugins/backends/cuda/platform.hpp"

namespace assay::test {
namespace {

TrialOutcome reduce(const Value::Map& params) {
  return run_trial(
      {.workload = "reduction", .params = params, .solution = "cub", .backend = "cuda"});
}

// CUDA's runtime needs more of a driver than the mock has.
TEST(Cub, FindsItsKernelsLibraryAndReportsADriverThatItsRuntimeRefuses) {
  const MockDriver& mock = use_mock_driver();
  const TrialOutcome outcome = reduce({{"n", 1000}});
  EXPECT_EQ(outcome.status, "failed");
  EXPECT_THAT(outcome.message, testing::HasSubstr("CUB: "));
  EXPECT_EQ(mock.live_handles, 0);
}

using CubOnACard = OnPlatform;

TEST_P(CubOnACard, SumsAndFindsTheLargestInEveryType) {
  for (const char* dtype : {"f32", "f64", "f16", "bf16"}) {
    for (const char* op : {"sum", "max"}) {
      for (const int n : {1, 1009, 3'000'017}) {
        const TrialOutcome outcome = reduce({{"n", n}, {"op", op}, {"dtype", dtype}});
        EXPECT_EQ(outcome.status, "ok")
            << dtype << " " << op << " " << n << ": " << outcome.message;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, CubOnACard, testing::Values(Platform{"cuda", "cuda"}), platform_name);

}  // namespace
}  // namespace assay::test
