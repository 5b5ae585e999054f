// The timers and counters of the cuda and hip backends: on the mocks, and on a real card.
#include <thread>

#include <cuda.h>
#include <cupti_result.h>

#include <assay/library.hpp>
#include <assay/solution.h>

#include "card.hpp"
#include "cuda/usual_counters.hpp"
#include "cuda_family/trace.hpp"
#include "platform.hpp"

#if __has_include(<cupti_range_profiler.h>)
#include "cuda/metric_set.hpp"
#endif

namespace assay::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Each;
using testing::Gt;
using testing::HasSubstr;
using testing::Lt;

/// A solution's own calls, which the backend does not see.
struct OwnCalls {
  Library library{{"libcuda.so.1"}, "install NVIDIA's driver"};
  ASSAY_IMPORT(library, cuStreamCreate);
  ASSAY_IMPORT(library, cuStreamDestroy);
  ASSAY_IMPORT(library, cuMemcpyAsync);

  void copy_within(void* buffer, uint64_t half_bytes, CUstream stream) const {
    const auto first = reinterpret_cast<CUdeviceptr>(buffer);
    if (cuMemcpyAsync(first + half_bytes, first, half_bytes, stream) != CUDA_SUCCESS)
      throw Failed("no copy");
  }
};

class Timing : public OnPlatform {
 protected:
  void SetUp() override {
    OnPlatform::SetUp();
    if (IsSkipped()) return;
    card = std::make_unique<Card>(GetParam().backend);
    kernel = card->compile();
    out = card->allocate(256);
  }
  void TearDown() override {
    card.reset();
    OnPlatform::TearDown();
  }

  /// The mock's clock is scripted, so there the time is known. A real one need only be positive.
  testing::Matcher<double> lasts(int commands) const {
    if (mock == nullptr) return Gt(0.0);
    return testing::DoubleNear(commands * MockDriver::work_ns, 1);
  }
  static bool has_trace() { return std::string_view(GetParam().backend) == "cuda"; }
  static Words exact_timers() {
    return has_trace() ? Words{"trace", "graph", "events"} : Words{"graph", "events"};
  }
  static bool on_nvidia() { return has_trace() || GetParam().hip_on_cuda; }

  std::unique_ptr<Card> card;
  assay_kernel* kernel = nullptr;
  assay_buffer* out = nullptr;
  Card::Action launch = [this] { card->launch(kernel, out, 0); };
  Card::Action flush = [this] { card->flush(); };
};

TEST_P(Timing, CountsTheWorkButNotTheFlushTheRestoreNorASlowHost) {
  const auto enqueue = [&] {
    launch();
    std::this_thread::sleep_for(20ms);
    card->copy(out, 128, out, 128);
  };
  const auto prepare = [&] {
    card->write(out, 0, "abcd");
    flush();
  };
  for (const std::string& timer : exact_timers()) {
    EXPECT_THAT(card->time(timer, enqueue, prepare), Each(AllOf(lasts(2), Lt(1e7)))) << timer;
  }
  EXPECT_THAT(card->time("ungated", enqueue, prepare),
              Each(Gt(mock != nullptr ? MockDriver::distraction_ns : 1e7)));
  if (mock == nullptr) return;
  EXPECT_EQ(mock->flushed_bytes, (exact_timers().size() + 1) * 3 * 3 * MockDriver::cache_bytes);
}

TEST_P(Timing, GivesOneSpansTimeWithAWarmCacheAndForMoreLaunchesThanAQueueHolds) {
  for (const std::string& timer : exact_timers()) {
    for (const uint32_t launches : {1, 1500}) {
      const auto enqueue = [&] {
        for (uint32_t first = 1; first <= launches; ++first) card->launch(kernel, out, first);
      };
      EXPECT_THAT(card->time(timer, enqueue), Each(lasts(static_cast<int>(launches)))) << timer;
      EXPECT_EQ(card->read_number(out, 0), launches);
    }
  }
}

TEST_P(Timing, DoesNotHoldBackAnOperationThatWaitsForTheDevice) {
  assay_buffer* pageable = card->allocate(256, ASSAY_PLACE_PAGEABLE);
  const auto fetch = [&] { card->copy(pageable, 0, out, 256); };
  const auto wait = [&] { launch(), card->sync(); };
  const auto waits = Refuses<Invalid>("waits for the device");
  for (const char* timer : {"graph", "events"}) {
    EXPECT_THAT([&] { card->time(timer, launch, {}, ASSAY_OPERATION_SYNCHRONISES); }, waits);
    EXPECT_THAT([&] { card->time(timer, wait); }, waits);
    EXPECT_THAT([&] { card->time(timer, fetch); }, waits);
  }
  EXPECT_THAT(card->time("ungated", fetch), Each(Gt(0.0)));
  if (!has_trace()) return;
  EXPECT_THAT(card->time("trace", wait), Each(lasts(1)));
  EXPECT_THAT([&] { card->time("trace", fetch); }, Refuses<Invalid>("the host makes part"));
}

TEST_P(Timing, NeverCountsAGateThatTimedOutAndWorksAfterwards) {
  // Freeing device memory waits for the device, unknown to the backend's timers.
  const auto frees = [&] { launch(), card->release(card->allocate(256)); };
  EXPECT_THAT([&] { card->time("events", frees); }, Refuses<Unsupported>("timed out"));
  EXPECT_THAT([&] { card->time("graph", frees); }, Refuses<Unsupported>("cannot be captured"));
  for (int call = 0; call < 2 && has_trace(); ++call)
    EXPECT_THAT(card->time("trace", frees), Each(lasts(1)));
  card->allocate(4);
  for (const std::string& timer : exact_timers())
    EXPECT_THAT(card->time(timer, launch), Each(lasts(1))) << timer;
}

TEST_P(Timing, WorksAfterAnOperationThatFailedWhileItWasHeldBack) {
  for (const std::string& timer : exact_timers()) {
    if (timer == "graph") continue;  // Nothing of the operation's own runs during a replay.
    bool prepared = false;
    const auto enqueue = [&] {
      launch();
      if (prepared) throw Failed("no");
    };
    EXPECT_THROW(card->time(timer, enqueue, [&] { prepared = true; }), Failed) << timer;
    EXPECT_THAT(card->time(timer, launch), Each(lasts(1))) << timer;
  }
}

TEST_P(Timing, SeesWorkOnTheDefaultStreamOrRefuses) {
  if (!on_nvidia()) GTEST_SKIP() << "this calls NVIDIA's driver";
  const OwnCalls own;
  const auto enqueue = [&] { launch(), own.copy_within(card->address(out), 128, nullptr); };
  for (const std::string& timer : exact_timers()) {
    if (timer == "graph") {
      EXPECT_THAT([&] { card->time(timer, enqueue); }, Refuses<Unsupported>("cannot be captured"));
    } else {
      EXPECT_THAT(card->time(timer, enqueue, flush), Each(lasts(2))) << timer;
    }
  }
}

TEST_P(Timing, SeesWorkOnASolutionsOwnStreamOrRefuses) {
  if (!on_nvidia()) GTEST_SKIP() << "this calls NVIDIA's driver";
  const OwnCalls own;
  CUstream stream = nullptr;
  ASSERT_EQ(own.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  constexpr uint64_t half_bytes = 256 << 20;
  void* large = mock != nullptr ? nullptr : card->address(card->allocate(2 * half_bytes));
  const auto stray = [&] {
    if (mock == nullptr) return own.copy_within(large, half_bytes, stream);
    mock->enqueue(stream, [] { std::this_thread::sleep_for(100ms); });
  };
  for (const char* timer : {"graph", "events", "ungated"}) {
    EXPECT_THAT([&] { card->time(timer, [&] { launch(), stray(); }); },
                Refuses<Unsupported>("another stream"));
  }
  if (has_trace()) {
    EXPECT_THAT(card->time("trace", stray, flush), Each(lasts(1)));
  }
  own.cuStreamDestroy(stream);
}

TEST_P(Timing, FallsBackWithoutAWarningForPageableMemory) {
  card.reset();
  for (const std::string memory : {"pinned", "pageable"}) {
    const TrialOutcome outcome = run_trial(
        {.workload = "transfer",
         .params = Value::Map{{"bytes", 100'003}, {"direction", "d2h"}, {"memory", memory}},
         .solution = "portable",
         .backend = GetParam().backend,
         .cold = true});
    ASSERT_EQ(outcome.status, "ok") << outcome.message;
    EXPECT_EQ(outcome.timer, memory == "pageable" ? "ungated" : exact_timers().front());
    EXPECT_THAT(outcome.warnings, Each(testing::Not(HasSubstr("timer"))));
  }
}

INSTANTIATE_TEST_SUITE_P(Mock, Timing,
                         testing::Values(Platform{"cuda", "cuda", true},
                                         Platform{"hip_on_cuda", "hip", true, true}),
                         platform_name);
INSTANTIATE_TEST_SUITE_P(Gpu, Timing,
                         testing::Values(Platform{"cuda", "cuda"}, Platform{"hip", "hip"},
                                         Platform{"hip_on_cuda", "hip", false, true}),
                         platform_name);

TEST(Trace, LastsFromTheFirstStartToTheLastEndLessThePausesBetweenLegs) {
  EXPECT_EQ(gpu::extent_ns({{50, 90, false}, {1, 9, true}, {10, 20, false}, {60, 70, false}}), 80);
  EXPECT_EQ(gpu::extent_ns({{1, 5, false}, {2, 9, true}, {10, 20, false}}), 19);
  EXPECT_EQ(gpu::extent_ns({{1, 9, true}, {10, 20, false}, {21, 90, true}, {95, 99, false}}), 14);
}

TrialOutcome copy_on_cuda() {
  return run_trial({.workload = "transfer",
                    .params = Value::Map{{"bytes", 4096}, {"direction", "d2d"}},
                    .solution = "portable",
                    .backend = "cuda"});
}

TEST(Trace, GivesWayToTheGraphWhereAnotherToolHasCupti) {
  use_mock_driver().subscribe_result = CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  const TrialOutcome outcome = copy_on_cuda();
  EXPECT_EQ(outcome.timer, "graph");
  EXPECT_THAT(outcome.samples_ns, Each(testing::DoubleNear(MockDriver::work_ns, 1)));
  EXPECT_THAT(outcome.warnings, testing::Contains(HasSubstr("another tool, such as ncu")));
}

TEST(Trace, GivesWayToTheGraphWhereTheRealCuptiCannotWorkWithTheDriver) {
  use_mock_driver(false);
  const TrialOutcome outcome = copy_on_cuda();
  EXPECT_EQ(outcome.timer, "graph");
  EXPECT_THAT(outcome.warnings, testing::Contains(HasSubstr("CUPTI, starting")));
}

TEST(Graph, GivesWayToEventsThoughTheOperationFailedInsideItsCapture) {
  MockDriver& mock = use_mock_driver();
  mock.subscribe_result = CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  mock.refuses_captured_copies = true;
  const TrialOutcome outcome = copy_on_cuda();
  EXPECT_EQ(outcome.status, "ok") << outcome.message;
  EXPECT_EQ(outcome.timer, "events");
  EXPECT_THAT(outcome.warnings, testing::Contains(HasSubstr("cannot be captured")));
}

using MockCupti = Timing;

TEST_P(MockCupti, NeverMakesANumberOfLostRecords) {
  for (const auto& [loss, reason] : {std::pair{MockDriver::Loss::counted, "dropped"},
                                     {MockDriver::Loss::silent, "lacks some"},
                                     {MockDriver::Loss::of_times, "without its times"}}) {
    mock->loss = loss;
    EXPECT_THAT([&] { card->time("trace", launch); }, Refuses<Unsupported>(reason));
  }
  mock->loss = MockDriver::Loss::none;
  EXPECT_THAT(
      [&] {
        card->time(
            "trace", [] {}, flush);
      },
      Refuses<Unsupported>("no work"));
  EXPECT_THAT(card->time("trace", launch), Each(lasts(1)));
}

TEST_P(MockCupti, IsOffForOtherTimersAndOperations) {
  card->time("trace", launch);
  EXPECT_TRUE(mock->tracing);
  card->time("events", launch);
  EXPECT_FALSE(mock->tracing);
  card->time("trace", launch);
  card->allocate(4);
  EXPECT_FALSE(mock->tracing);
}

#if __has_include(<cupti_range_profiler.h>)
TEST_P(MockCupti, CountsOneSpanWithoutItsFlushBetweenTwoTraces) {
  card->time("trace", launch);
  const Value expected =
      Value::Map{{"dram_read_bytes", 300}, {"dram_write_bytes", 100},  {"global_loads", 8},
                 {"global_stores", 4},     {"l2_read_hit_rate", 0.25}, {"l2_gbps", 2},
                 {"l2_over_dram", 5},      {"occupancy", 0.5}};
  for (const Value& counted : {card->count({}, launch, flush), card->count({}, launch)}) {
    ASSERT_EQ(keys_of(counted),
              keys_of(expected));  // With no writes there is no hit rate for them.
    for (const auto& [name, value] : expected.map())
      EXPECT_NEAR(counted[name].real(), value.real(), 1e-9) << name;
  }
  EXPECT_THAT(card->time("trace", launch), Each(lasts(1)));
}

TEST_P(MockCupti, CountsAMetricByItsOwnNameAndLeavesOutAnUnknownOne) {
  const Value counted =
      card->count({"no_such", "smsp__inst_executed.sum"}, [&] { launch(), launch(); });
  EXPECT_EQ(keys_of(counted), Words{"smsp__inst_executed.sum"});
  EXPECT_NEAR(counted["smsp__inst_executed.sum"].real(), 2 * 77, 1e-9);
  EXPECT_TRUE(card->count({"no_such"}, launch).map().empty());
}

TEST_P(MockCupti, SaysHowToPermitCountingAndCountsAfterAFailure) {
  const auto count = [&] { card->count({"occupancy"}, launch); };
  mock->counting_result = CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
  EXPECT_THAT(count, Refuses<Unavailable>("NVreg_RestrictProfilingToAdminUsers=0"));
  mock->counting_result = CUPTI_SUCCESS;
  mock->loss = MockDriver::Loss::counted;
  EXPECT_THAT(count, Refuses<Unavailable>("lost the operation's counts"));
  mock->loss = MockDriver::Loss::none;
  EXPECT_THROW(card->count(
                   {"occupancy"}, [] { throw Failed("no"); }, flush),
               Failed);
  EXPECT_NO_THROW(count());
}

TEST(Counters, AreMetricsThatTheRealCuptiKnowsAndCanSchedule) {
  for (const char* chip : {"GH100", "GA100"}) {
    cuda::MetricSet metrics(chip, {});
    EXPECT_FALSE(metrics.add("no__such.sum"));
    for (const cuda::UsualCounter& counter : cuda::usual_counters()) {
      for (const std::string& metric : counter.formula.metrics())
        EXPECT_TRUE(metrics.add(metric)) << chip << " " << metric;
    }
    EXPECT_FALSE(metrics.add("dram__bytes_read"));
    EXPECT_FALSE(metrics.schedule().empty());
  }
}

using Counters = Timing;

TEST_P(Counters, ShowTheStoresOfAKernelAndNotItsFlushBetweenTwoTraces) {
  constexpr uint64_t threads = 64 << 20;
  assay_buffer* large = card->allocate(4 * threads);
  const auto fill = [&] {
    card->launch(kernel, large, 0, {.grid = {threads / 256, 1, 1}, .block = {256, 1, 1}});
  };
  fill();
  card->time("trace", fill);
  Value counted;
  try {
    counted = card->count({}, fill, flush);
  } catch (const Unavailable& refusal) {
    GTEST_SKIP() << refusal.what();
  }
  const double cache_bytes = devices[0]["cache_bytes"].real();
  EXPECT_EQ(std::round(counted["global_stores"].real()), threads / 32);
  EXPECT_EQ(counted["global_loads"].real(), 0);
  EXPECT_NEAR(counted["dram_write_bytes"].real(), 4 * threads, 1.1 * cache_bytes);
  EXPECT_LT(counted["dram_read_bytes"].real(), cache_bytes);
  EXPECT_THAT(counted["occupancy"].real(), AllOf(Gt(0.0), testing::Le(1.0)));
  EXPECT_THAT(card->time("trace", fill), Each(lasts(1)));
}

INSTANTIATE_TEST_SUITE_P(Gpu, Counters, testing::Values(Platform{"cuda", "cuda"}), platform_name);
#endif

INSTANTIATE_TEST_SUITE_P(Mock, MockCupti, testing::Values(Platform{"cuda", "cuda", true}),
                         platform_name);

}  // namespace
}  // namespace assay::test
