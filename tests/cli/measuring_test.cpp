// The toy backend's clock is a counter, so these know every time exactly.
#include <set>

#include "host/registry/disk_cache.hpp"
#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

Value fast(const std::string& keys) {
  return run_suite(ticks("solutions: fast, " + keys)).result("fast");
}

TEST(Measuring, AResultHasItsTimesRatesMethodAndTensors) {
  const Ended ended = run_suite(ticks("solutions: fast"));
  ASSERT_EQ(ended.status, 0) << ended.err;
  const Value result = ended.result("fast");
  EXPECT_EQ(result["id"], "tick[n=500]/toy:0/fast");
  EXPECT_EQ(result["samples_ns"], Value(Value::List(5, 1000.0)));
  EXPECT_EQ(result["time_ns"]["median"], 1000.0);
  EXPECT_EQ(result["metrics"]["gflops"], 0.5);
  EXPECT_EQ(result["metrics"]["effective_gbps"], 4.0);
  EXPECT_EQ(result["metrics"]["tick_ns"], 1000.0);
  EXPECT_GT(result["metrics"]["enqueue_ns"].real(), 0);
  EXPECT_EQ(result["validation"]["verdict"], "passed");
  EXPECT_EQ(result["method"]["timer"], "exact");
  EXPECT_EQ(result["knobs"]["delay"], 1);
  EXPECT_EQ(result["details"]["workspace_bytes"], 100);
  EXPECT_EQ(host::to_json(result["tensors"]),
            R"([{"name":"x","role":"in_out","dtype":"f32","sizes":[500],"strides":[1]}])");
}

TEST(Measuring, AGpuIsColdByDefaultAndNeitherFlushesNorRestoresAreTimed) {
  const Value result = fast("measure: {batch: 3}");
  EXPECT_EQ(result["method"]["cache"], "cold");
  // One for each operation: those of the samples, and a few more that check the timer.
  EXPECT_THAT(result["metrics"]["flushes"].count(),
              testing::AllOf(testing::Ge(15U), testing::Lt(30U)));
  EXPECT_EQ(result["time_ns"]["max"], 1000.0);
  EXPECT_EQ(result["validation"]["verdict"], "passed");
}

TEST(Measuring, AWarmCacheIsNeverFlushedAndShowsInTheId) {
  const Value result = fast("measure: {cache: warm}");
  EXPECT_EQ(result["metrics"]["flushes"], 0);
  EXPECT_EQ(result["id"], "tick[n=500]/toy:0/fast@cache=warm");
}

TEST(Measuring, SyncAfterOpWaitsForEachOperationOrOnceABatch) {
  const std::string keys =
      "params: {in_out: false}, measure: {cache: warm, timer: rough, batch: 4, sync_after_op: ";
  const Value each = fast(keys + "true}");
  EXPECT_EQ(each["metrics"]["deepest_queue"], 1);
  EXPECT_EQ(each["time_ns"]["median"], 1040.0);
  const Value once = fast(keys + "false}");
  EXPECT_EQ(once["metrics"]["deepest_queue"], 4);
  EXPECT_EQ(once["time_ns"]["median"], 1010.0);
}

TEST(Measuring, TheWallTimerWaitsForTheQueue) {
  const Value result =
      fast("params: {in_out: false}, measure: {cache: warm, timer: wall, batch: 4}");
  EXPECT_EQ(result["method"]["timer"], "wall");
  EXPECT_EQ(result["metrics"]["deepest_queue"], 1);
  EXPECT_LT(result["metrics"]["enqueue_ns"].real(), result["time_ns"]["median"].real());
}

TEST(Measuring, ATimerThatCannotServeFallsBackWithAWarningUnlessItWasNamed) {
  const Value result = run_suite(ticks("solutions: [fast, waiting]")).result("waiting");
  EXPECT_EQ(result["method"]["timer"], "rough");
  EXPECT_EQ(result["time_ns"]["median"], 1040.0);
  EXPECT_THAT(result["warnings"].list().at(0).text(), HasSubstr("exact cannot time it: it waits"));
  EXPECT_THAT(result["warnings"].list().at(1).text(),
              HasSubstr("timed by rough, and the fastest by exact"));
  EXPECT_EQ(
      run_suite(ticks("solutions: waiting, measure: {timer: exact}")).result("waiting")["status"],
      "skipped");
}

TEST(Measuring, ShowsNoTimeOfATimerThatTheWallClockContradicts) {
  const auto with_wall_factor = [](const std::string& factor, const std::string& keys) {
    const std::string suite = briefly(ticks("solutions: fast, " + keys));
    return Program({assay_command(run_arguments({"--format", "json"})),
                    suite,
                    "",
                    {"TOY_WALL_FACTOR=" + factor}})
        .wait()
        .result("fast");
  };
  const Value slow_clock = with_wall_factor("1000", "params: {ns: 1000, in_out: false}");
  EXPECT_EQ(slow_clock["method"]["timer"], "wall");
  EXPECT_GE(slow_clock["time_ns"]["min"].real(), 1e6);
  EXPECT_THAT(slow_clock["warnings"].list().at(0).text(), HasSubstr("where the wall clock gives"));

  const Value fast_clock = with_wall_factor("0", "params: {ns: 1e11}, measure: {timer: exact}");
  EXPECT_EQ(fast_clock["status"], "skipped");
  EXPECT_THAT(fast_clock["message"].text(), HasSubstr("that the wall clock puts at"));

  const Value named = with_wall_factor("1e4", "params: {ns: 2000}, measure: {timer: exact}");
  EXPECT_EQ(named["status"], "skipped");
  EXPECT_TRUE(named["samples_ns"].list().empty());
}

TEST(Measuring, AKeptAnswerIsWrongEvenIfTheTimerRunsTheOperationUntimedFirst) {
  const auto with = [](const Words& environment) {
    return Program({assay_command(run_arguments({"--format", "json"})),
                    ticks("solutions: fast, params: {ns: 5e6}, measure: {rounds: 1}"), "",
                    environment})
        .wait()
        .result("fast");
  };
  const Value honest = with({"TOY_REHEARSES=1"});
  EXPECT_EQ(honest["status"], "ok");
  EXPECT_EQ(honest["time_ns"]["median"].real(), 5e6);
  for (const Words& cheating : {Words{"TOY_KEEPS=1"}, Words{"TOY_KEEPS=1", "TOY_REHEARSES=1"}})
    EXPECT_THAT(with(cheating)["message"].text(), HasSubstr("its time is not that of the work"));
}

TEST(Measuring, ABandwidthFromAColdCacheLeavesOutTheWritesThatItMayStillHold) {
  // 2,000 bytes are read and 2,000 written in a microsecond, and the cache holds 1,024.
  const Value cold = fast("measure: {cache: cold}")["metrics"];
  EXPECT_EQ(cold["gbps"], 2.976);
  EXPECT_EQ(cold["efficiency"], 2.976 / 10);
  EXPECT_EQ(fast("params: {n: 100}")["metrics"]["gbps"], 0.4);
  EXPECT_EQ(fast("measure: {cache: warm}")["metrics"]["gbps"], 4.0);
  EXPECT_THAT(run_suite(ticks("solutions: fast"), {}).out, HasSubstr("4.00 GB/s with writes"));
}

TEST(Measuring, WarmUpTimesAreKeptApartOnRequest) {
  const Value result = fast("warmup: {iterations: 2, discard: false}");
  EXPECT_EQ(result["warmup_iterations"], 2);
  EXPECT_EQ(result["warmup_ns"].list().size(), 2);
  EXPECT_EQ(result["samples_ns"].list().size(), 5);
  EXPECT_FALSE(fast("warmup: {iterations: 2}").has("warmup_ns"));
}

TEST(Measuring, RoundsAlternateInFreshProcessesAndGiveTheIntervals) {
  const Scratch scratch;
  const Ended ended =
      run_suite(ticks("solutions: [slow, fast], baseline: slow, measure: {rounds: 12}"),
                {"--format", "json", "--out", scratch.path()});
  const Value result = ended.result("fast");
  EXPECT_EQ(result["round_medians_ns"].list().size(), 12);
  EXPECT_EQ(result["samples_ns"].list().size(), 60);
  EXPECT_EQ(result["metrics"]["speedup"], 2.0);
  EXPECT_EQ(result["metrics"]["speedup_low"], 2.0);
  EXPECT_EQ(result["rank"], 0);
  EXPECT_EQ(ended.result("slow")["rank"], 1);

  Words order;
  std::set<int64_t> processes;
  for (const std::string& line : split(read_file(scratch.path("journal.jsonl")), '\n')) {
    const Value record = host::from_json(line);
    if (record["record"] != "round") continue;
    order.push_back(record["case"]["solution"].text());
    if (order.back() == "fast") processes.insert(record["round"]["metrics"]["process"].integer());
  }
  EXPECT_EQ(processes.size(), 12);
  std::set<std::string> pairs;
  for (size_t index = 0; index < order.size(); index += 2)
    pairs.insert(order[index] + " " + order[index + 1]);
  EXPECT_THAT(pairs, ElementsAre("fast slow", "slow fast"));
}

TEST(Measuring, OneWorkerGoesOnToTheNextCase) {
  const Ended ended = run_suite(ticks("solutions: [slow, fast]"));
  EXPECT_EQ(ended.result("slow")["metrics"]["process"], ended.result("fast")["metrics"]["process"]);
}

TEST(Measuring, ABaselineMayBeOnAnotherDevice) {
  const Value results =
      run_suite(ticks("solutions: fast, devices: all, baseline: toy:1/fast")).json()["results"];
  EXPECT_EQ(results.list().at(0)["metrics"]["speedup"], 2.0);
  EXPECT_EQ(results.list().at(1)["metrics"]["speedup"], 1.0);
  EXPECT_EQ(results.list().at(1)["rank"], 0);
}

TEST(Measuring, ABaselineThatIsNotThereGivesAWarningAndNoOtherSpeedup) {
  const Ended ended = run_suite(ticks("solutions: [fast, slow], baseline: toy:1/fast"), {});
  EXPECT_THAT(ended.out, HasSubstr("no speed-up: the baseline was not measured"));
  EXPECT_THAT(ended.out, Not(testing::ContainsRegex("2\\.00(x|\u00d7)")));
}

TEST(Measuring, AnExpectedSpeedupIsNotAskedOfTheBaselineItself) {
  const std::string keys = "solutions: [fast, slow], baseline: slow, expect: {speedup: {min: ";
  EXPECT_EQ(run_suite(ticks(keys + "1.5}}")).status, 0);
  EXPECT_EQ(run_suite(ticks(keys + "2.5}}")).result("fast")["status"], "missed");
}

TEST(Measuring, WithNoWarmUpTheBatchStillRestsOnTheTimersOwnReading) {
  const Value result =
      fast("params: {ns: 10, in_out: false}, measure: {timer: coarse, batch: auto, cache: warm}");
  EXPECT_EQ(result["method"]["batch"], 20);
  EXPECT_EQ(result["warmup_iterations"], 0);
}

TEST(Measuring, EachCombinationOfKnobsIsACase) {
  const Value results =
      run_suite(ticks("solutions: [{name: fast, knobs: {delay: [1Ki, 3, 7]}}]")).json()["results"];
  ASSERT_EQ(results.list().size(), 3);
  EXPECT_EQ(results.list()[0]["id"], "tick[n=500]/toy:0/fast[delay=3]");
  EXPECT_EQ(results.list()[1]["time_ns"]["median"], 1'024'000.0);
  EXPECT_EQ(results.list()[2]["message"], "here the knob delay takes 1, 3, 1024, not 7");
}

TEST(Measuring, AMissedExpectationKeepsItsTimeAndFailsTheRun) {
  const Ended ended =
      run_suite(ticks("solutions: [fast, slow], expect: {time: {max: 1.5us}, flushes: {min: 1}}"));
  EXPECT_EQ(ended.status, 1);
  EXPECT_EQ(ended.result("fast")["status"], "ok");
  const Value slow = ended.result("slow");
  EXPECT_EQ(slow["status"], "missed");
  EXPECT_EQ(slow["message"], "time is 2.00 us, and at most 1.50 us is expected");
  EXPECT_EQ(slow["rank"], 1);
}

TEST(Measuring, AProblemThatIsTooLargeIsSkippedWithTheBytes) {
  EXPECT_THAT(
      fast("params: {n: 1Mi}")["message"].text(),
      HasSubstr(
          "needs 5259264 bytes (5.02 MiB), and the device has 1048576 bytes (1.00 MiB) free"));
  EXPECT_THAT(fast("params: {n: 2^50, on_host: true}")["message"].text(),
              HasSubstr("(4.00 PiB), and the host has "));
}

TEST(Measuring, TrackedMemoryIsThatOfTheCaseAndNotOfAnEarlierOne) {
  const Value results = run_suite(
                            "track_memory: true\nbenchmarks: [{workload: vector_add, params: {n: "
                            "[8Mi, 1Ki]}, solutions: tuned}]")
                            .json()["results"];
  const Value large = results.list().at(0)["metrics"];
  const Value small = results.list().at(1)["metrics"];
  EXPECT_EQ(large["peak_device_bytes"], 3 * ((33 << 20) + (16 << 10)));
  EXPECT_GT(large["peak_host_bytes"].count(), 96 << 20);
  EXPECT_LT(small["peak_host_bytes"].count() + (64 << 20), large["peak_host_bytes"].count());
  EXPECT_FALSE(fast("seed: 2")["metrics"].has("peak_host_bytes"));
}

TEST(Measuring, AnUnverifiedResultSaysSo) {
  const Value result = run_suite(sums("nothing", "verify: false")).result("nothing");
  EXPECT_EQ(result["status"], "ok");
  EXPECT_EQ(result["validation"]["verdict"], "not_run");
}

TEST(Measuring, CeilingsThatNoDeviceStatesAreKeptUntilAResultPassesThem) {
  const Scratch cache;
  // The problem is so small that no probe is slower than it, however busy the machine.
  const Invocation invocation{
      .command =
          assay_command({"run", "--workload", "gemm", "--param", "m=2", "--solution", "tuned",
                         "--preset", "quick", "--format", "json", "--log-level", "verbose"}),
      .environment = {"XDG_CACHE_HOME=" + cache.path()}};
  const Ended first = Program(invocation).wait();
  const Value result = first.result("tuned");
  EXPECT_THAT(first.err, HasSubstr("bandwidth["));
  EXPECT_THAT(first.err, HasSubstr("cache=cold"));
  EXPECT_THAT(result["roofline"]["peak_gflops_source"].text(), HasSubstr("measured by peak["));
  EXPECT_THAT(result["roofline"]["peak_gbps_source"].text(), HasSubstr("measured by bandwidth["));
  EXPECT_TRUE(result["metrics"].has("efficiency"));

  const Ended second = Program(invocation).wait();
  EXPECT_THAT(second.err, Not(HasSubstr("bandwidth[")));
  EXPECT_EQ(second.result("tuned")["metrics"]["peak_gbps"], result["metrics"]["peak_gbps"]);

  // As if the probes had met a very busy machine. A file holds a checksum, its key, a zero, and
  // JSON.
  setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
  for (const std::string& file : files_in(cache.path("assay/ceilings"), "")) {
    const Words parts = split(read_file(file).substr(16), '\0');
    Value kept = host::from_json(parts.at(1));
    Value ceiling = kept["ceiling"];
    ceiling.set("rate", 1e-6);
    kept.set("ceiling", ceiling);
    host::store_cached("ceilings", parts.at(0), host::to_json(kept));
  }
  EXPECT_GT(Program(invocation).wait().result("tuned")["metrics"]["peak_gflops"].real(), 1e-6);
}

}  // namespace
}  // namespace assay::test
