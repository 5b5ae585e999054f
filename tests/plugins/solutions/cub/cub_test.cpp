#include "plugins/solutions/cub/errors.hpp"
#include "tests/plugins/backends/cuda/platform.hpp"

namespace assay::test {
namespace {

TrialOutcome reduce(const Value::Map& params) {
  return run_trial(
      {.workload = "reduction", .params = params, .solution = "cub", .backend = "cuda"});
}

// CUDA's runtime needs more of a driver than the mock has.
TEST(Cub, FindsItsKernelsLibraryAndSkipsOnADriverThatItsRuntimeRefuses) {
  MockDriver& mock = use_mock_driver();
  mock.version = 12000;
  const TrialOutcome outcome = reduce({{"n", 1000}});
  EXPECT_EQ(outcome.status, "skipped");
  EXPECT_THAT(outcome.message, testing::HasSubstr("update NVIDIA's driver"));
  EXPECT_EQ(mock.live_handles, 0);
}

TEST(Cub, TellsAMissingKernelImageFromAFaultOfTheDevice) {
  const auto meeting = [](cudaError_t error) {
    return [error] { cub::throw_error(error, "why"); };
  };
  EXPECT_THAT(meeting(cudaErrorNoKernelImageForDevice), Refuses<Unavailable>("ASSAY_CUB_TARGETS"));
  EXPECT_THAT(meeting(cudaErrorUnsupportedPtxVersion), Refuses<Unavailable>("update NVIDIA's"));
  for (const auto fault : {cudaErrorIllegalAddress, cudaErrorECCUncorrectable, cudaErrorUnknown}) {
    EXPECT_THAT(meeting(fault), Refuses<Failed>("CUB: why"));
  }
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
