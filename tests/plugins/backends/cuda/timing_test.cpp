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

/// Long enough on a real card that a launch which is missed, or a flush which is not, shows.
constexpr const char* slow_counting = R"(
extern "C" __global__ void slowly_count_from(unsigned* out, unsigned first) {
#ifdef __CUDA_ARCH__
  unsigned long long start_ns, now_ns;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start_ns));
  do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now_ns));
  while (now_ns - start_ns < 100000);
#else
  for (int turn = 0; turn < 50; ++turn) __builtin_amdgcn_s_sleep(64);
#endif
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  out[thread] = first + thread;
})";

class Timing : public OnPlatform {
 protected:
  void SetUp() override {
    OnPlatform::SetUp();
    if (IsSkipped()) return;
    card = std::make_unique<Card>(GetParam().backend);
    kernel = card->compile(slow_counting, "slowly_count_from");
    out = card->allocate(256);
    if (mock == nullptr) half_bytes = 256 << 20;
    halves = card->allocate(2 * half_bytes);
    if (mock != nullptr) return;
    launch_ns = by_wall_ns(launch);
    copy_ns = by_wall_ns(copy);
  }
  void TearDown() override {
    card.reset();
    OnPlatform::TearDown();
  }

  /// By none of the backend's timers: the host's clock around many in a row, at its best.
  double by_wall_ns(const Card::Action& enqueue) const {
    constexpr int in_a_row = 100;
    std::chrono::duration<double, std::nano> least = 1h;
    for (int turn = 0; turn < 5; ++turn) {
      card->sync();
      const auto start = std::chrono::steady_clock::now();
      for (int count = 0; count < in_a_row; ++count) enqueue();
      card->sync();
      least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
    }
    return least.count() / in_a_row;
  }

  /// Exact on the mock. On a card, events add a few microseconds, and a copy that runs alone leaves
  /// some of its writes in the cache.
  testing::Matcher<double> lasts(int launches, int copies = 0) const {
    const double launches_ns = launches * launch_ns;
    const double copies_ns = copies * copy_ns;
    const double on_a_card_ns = 0.05 * launches_ns + 0.2 * copies_ns + 8000;
    return testing::DoubleNear(launches_ns + copies_ns, mock != nullptr ? 1 : on_a_card_ns);
  }
  static bool has_trace() { return std::string_view(GetParam().backend) == "cuda"; }
  static Words exact_timers() {
    return has_trace() ? Words{"trace", "graph", "events"} : Words{"graph", "events"};
  }
  static bool on_nvidia() { return has_trace() || GetParam().hip_on_cuda; }

  std::unique_ptr<Card> card;
  assay_kernel* kernel = nullptr;
  assay_buffer* out = nullptr;
  uint64_t half_bytes = 128;
  assay_buffer* halves = nullptr;
  double launch_ns = MockDriver::work_ns;
  double copy_ns = MockDriver::work_ns;
  Card::Action launch = [this] { card->launch(kernel, out, 0); };
  Card::Action copy = [this] { card->copy(halves, half_bytes, halves, half_bytes); };
  Card::Action flush = [this] { card->flush(); };
};

TEST_P(Timing, CountsTheWorkButNotTheFlushTheRestoreNorASlowHost) {
  const auto enqueue = [&] {
    launch();
    std::this_thread::sleep_for(20ms);
    copy();
  };
  const auto prepare = [&] {
    card->write(out, 0, "abcd");
    flush();
  };
  for (const std::string& timer : exact_timers()) {
    EXPECT_THAT(card->time(timer, enqueue, prepare), Each(lasts(1, 1))) << timer;
    EXPECT_THAT(card->time(timer, launch, flush), Each(lasts(1))) << timer;
  }
  EXPECT_THAT(card->time("ungated", enqueue, prepare),
              Each(AllOf(Gt(1e7), Lt(MockDriver::distraction_ns))));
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
  const auto launch_and_fetch = [&] { launch(), fetch(); };
  EXPECT_THAT(card->time("ungated", launch_and_fetch), Each(Gt(0.9 * launch_ns)));
  if (!has_trace()) return;
  EXPECT_THAT(card->time("trace", wait), Each(lasts(1)));
  EXPECT_THAT([&] { card->time("trace", fetch); }, Refuses<Invalid>("the host makes part"));
}

TEST_P(Timing, NeverCountsABlockingKernelThatTimedOutAndWorksAfterwards) {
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
  const auto enqueue = [&] {
    launch(), own.copy_within(card->address(halves), half_bytes, nullptr);
  };
  for (const std::string& timer : exact_timers()) {
    if (timer == "graph") {
      EXPECT_THAT([&] { card->time(timer, enqueue); }, Refuses<Unsupported>("cannot be captured"));
    } else {
      EXPECT_THAT(card->time(timer, enqueue, flush), Each(lasts(1, 1))) << timer;
    }
  }
}

TEST_P(Timing, SeesWorkOnASolutionsOwnStreamOrRefuses) {
  if (!on_nvidia()) GTEST_SKIP() << "this calls NVIDIA's driver";
  const OwnCalls own;
  CUstream stream = nullptr;
  ASSERT_EQ(own.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  const auto copy_apart = [&] { own.copy_within(card->address(halves), half_bytes, stream); };
  const auto stray = [&] {
    if (mock == nullptr) return copy_apart(), copy_apart();  // Together they outlast the launch.
    mock->enqueue(stream, [] { std::this_thread::sleep_for(100ms); });
  };
  for (const char* timer : {"graph", "events", "ungated"}) {
    EXPECT_THAT([&] { card->time(timer, [&] { launch(), stray(); }); },
                Refuses<Unsupported>("another stream"));
  }
  if (has_trace()) {
    EXPECT_THAT(card->time("trace", copy_apart, flush), Each(lasts(0, 1)));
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

using MockFlush = Timing;

TEST_P(MockFlush, ReadsThreeCachesAndEvictsLinesThatEarlierWorkAskedToKeep) {
  flush();  // The first loads its kernel, which waits for the device by itself.
  mock->enqueue(card->queue(), [&] {
    std::this_thread::sleep_for(50ms);
    mock->lines_persist = true;
  });
  flush();
  card->sync();
  EXPECT_EQ(mock->incomplete_flushes, 0);
  EXPECT_EQ(mock->flushed_bytes, 2 * 3 * MockDriver::cache_bytes);
  mock->has_persisting_lines = false;
  EXPECT_NO_THROW(flush());
}

INSTANTIATE_TEST_SUITE_P(Mock, MockFlush, testing::Values(Platform{"cuda", "cuda", true}),
                         platform_name);

TEST(HipEvents, TimeWithoutASystemFenceInEachVersionAndCopiesKeepIt) {
  MockDriver& mock = use_mock_driver();
  const auto last_error =
      reinterpret_cast<int (*)()>(dlsym(open_stand_in("hip_on_cuda"), "hipGetLastError"));
  for (const int version : {50'221'153, 60'342'134}) {
    mock.hip_version = version;
    mock.system_fences = 0;
    Card card("hip");
    assay_kernel* kernel = card.compile();
    assay_buffer* out = card.allocate(256);
    EXPECT_THAT(card.time("events", [&] { card.launch(kernel, out, 7); }),
                Each(testing::DoubleNear(MockDriver::work_ns, 1)));
    EXPECT_EQ(mock.system_fences, 0);
    EXPECT_EQ(last_error(), 0);
    EXPECT_EQ(card.read_number(out, 0), 7U);
    EXPECT_GT(mock.system_fences, 0);
  }
}

TEST(Trace, LastsFromTheFirstStartToTheLastEndLessThePausesBetweenSegments) {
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

TEST_P(MockCupti, StartsUnblockedForEachOperation) {
  const auto slow_host = [&] { launch(), std::this_thread::sleep_for(2ms), launch(); };
  for (int operation = 0; operation < 2; ++operation) {
    EXPECT_THAT(card->time("trace", slow_host), Each(lasts(2)));
    card->allocate(4);
  }
  // A loaded machine may stall once, where a blocking kernel that CUPTI waits behind times out
  // every time.
  EXPECT_LT(mock->blocking_timeouts, 2);
}

TEST_P(MockCupti, KeepsBlockingAfterTheHostStalledOnce) {
  int calls = 0;
  const auto stalling = [&] {
    launch(), std::this_thread::sleep_for(++calls == 2 ? 400ms : 5ms), launch();
  };
  for (int turn = 0; turn < 2; ++turn) EXPECT_THAT(card->time("trace", stalling), Each(lasts(2)));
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
TEST_P(MockCupti, CountsTheMemorysBytesUnderTheirOtherNamesOnGb202) {
  mock->chip = "GB202";
  const Value counted =
      card->count({"dram_read_bytes", "dram_write_bytes", "l2_over_dram"}, launch);
  EXPECT_EQ(counted,
            Value(Value::Map{
                {"dram_read_bytes", 300.0}, {"dram_write_bytes", 100.0}, {"l2_over_dram", 5.0}}));
}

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
  for (const char* chip : {"TU104", "GA100", "AD102", "GH100", "GB100", "GB202", "GB206"}) {
    cuda::MetricSet metrics(chip, {});
    EXPECT_FALSE(metrics.add("no__such.sum"));
    for (const cuda::UsualCounter& counter : cuda::usual_counters())
      EXPECT_TRUE(metrics.add_counter(counter.name)) << chip << " " << counter.name;
    EXPECT_FALSE(metrics.add("dram__bytes_read"));
    EXPECT_FALSE(metrics.schedule().empty());
  }
}

using Counters = Timing;

TEST_P(Counters, ShowTheStoresOfAKernelAndNotItsFlushBetweenTwoTraces) {
  constexpr uint64_t threads = 64 << 20;
  assay_buffer* large = card->allocate(4 * threads);
  assay_kernel* quick = card->compile();
  const auto fill = [&] {
    card->launch(quick, large, 0, {.grid = {threads / 256, 1, 1}, .block = {256, 1, 1}});
  };
  fill();
  card->time("trace", fill);
  Value counted;
  try {
    counted = card->count({}, fill, flush);
  } catch (const Unavailable& refusal) {
    // Only what the machine's owner decides excuses it.
    ASSERT_THAT(refusal.what(), testing::AnyOf(HasSubstr("run as root"), HasSubstr("DCGM")));
    GTEST_SKIP() << "counting is not permitted: " << refusal.what();
  }
  const double cache_bytes = devices[0]["cache_bytes"].real();
  EXPECT_EQ(std::round(counted["global_stores"].real()), threads / 32);
  EXPECT_EQ(counted["global_loads"].real(), 0);
  EXPECT_NEAR(counted["dram_write_bytes"].real(), 4 * threads, 1.1 * cache_bytes);
  EXPECT_LT(counted["dram_read_bytes"].real(), cache_bytes);
  EXPECT_THAT(counted["occupancy"].real(), AllOf(Gt(0.0), testing::Le(1.0)));
  EXPECT_THAT(card->time("trace", launch), Each(lasts(1)));
}

INSTANTIATE_TEST_SUITE_P(Gpu, Counters, testing::Values(Platform{"cuda", "cuda"}), platform_name);
#endif

INSTANTIATE_TEST_SUITE_P(Mock, MockCupti, testing::Values(Platform{"cuda", "cuda", true}),
                         platform_name);

}  // namespace
}  // namespace assay::test
