#include "host/explain/bottleneck.hpp"

#include <gmock/gmock.h>

#include "host/explain/page.hpp"
#include "host/explain/perf.hpp"

namespace assay::host {
namespace {

/// One millisecond on 8 cores, whose ceilings are 1000 GFLOP/s and 100 GB/s.
CaseEvidence case_at(double gflops, double gbps, uint64_t tensor_bytes = 1 << 30) {
  CaseEvidence evidence{};
  evidence.facts = Value::Map{{"compute_units", 8}, {"l1_bytes", 32 << 10}, {"l2_bytes", 1 << 20}};
  Result& result = evidence.result.emplace();
  result.time.emplace().median = 1e6;
  result.found.work.emplace().tensor_bytes = tensor_bytes;
  result.found.method.threads = 8;
  result.found.metrics =
      Value::Map{{"gflops", gflops}, {"gbps", gbps}, {"peak_gflops", 1000}, {"peak_gbps", 100}};
  result.roofline = Roofline{tensor_bytes < 32 << 20};
  return evidence;
}

std::optional<LimitKind> limit_of(const CaseEvidence& evidence) {
  return find_bottleneck(evidence).limit;
}

TEST(Bottleneck, IsTheCeilingThatTheCaseIsNear) {
  EXPECT_EQ(limit_of(case_at(850, 10)), LimitKind::arithmetic);
  EXPECT_EQ(limit_of(case_at(650, 90)), LimitKind::main_memory);
}

TEST(Bottleneck, IsNotNamedWhenEveryCeilingIsFar) {
  const Bottleneck found = find_bottleneck(case_at(20, 1));
  EXPECT_EQ(found.limit, std::nullopt);
  EXPECT_THAT(found.conclusion, testing::HasSubstr("arithmetic, at 2.0%"));
  CaseEvidence unknown = case_at(850, 90);
  unknown.result->found.metrics = Value::Map{{"gflops", 850}, {"gbps", 90}};
  EXPECT_THAT(find_bottleneck(unknown).conclusion, testing::HasSubstr("is unknown"));
}

TEST(Bottleneck, OfTensorsInACacheIsNeverMainMemory) {
  CaseEvidence evidence = case_at(20, 90, 512 << 10);
  EXPECT_EQ(limit_of(evidence), std::nullopt);
  evidence.streaming_gbps = 400;
  EXPECT_EQ(limit_of(evidence), std::nullopt);
  evidence.streaming_gbps = 110;
  EXPECT_EQ(limit_of(evidence), LimitKind::cache);
}

TEST(Bottleneck, NamesTheSmallestCacheOfTheBusyCoresThatHoldsTheTensors) {
  const auto conclusion = [](uint64_t bytes, uint64_t threads) {
    CaseEvidence evidence = case_at(20, 90, bytes);
    evidence.streaming_gbps = 100;
    evidence.result->found.details.set("threads_used", threads);
    return find_bottleneck(evidence).conclusion;
  };
  EXPECT_THAT(conclusion(200 << 10, 8), testing::HasSubstr("level 1 cache"));
  EXPECT_THAT(conclusion(200 << 10, 1), testing::HasSubstr("level 2 cache"));
  EXPECT_THAT(conclusion(4 << 20, 1), testing::HasSubstr("last-level cache"));
}

TEST(Bottleneck, InACacheOfOneThreadPointsToTheIdleOnes) {
  CaseEvidence evidence = case_at(20, 90, 512 << 10);
  evidence.streaming_gbps = 100;
  EXPECT_THAT(find_bottleneck(evidence).conclusion, testing::HasSubstr("must move fewer bytes"));
  evidence.result->found.details.set("threading", "none");
  EXPECT_THAT(find_bottleneck(evidence).conclusion, testing::HasSubstr("use the idle ones"));
}

TEST(Bottleneck, IsMainMemoryWhenCountersShowExtraTraffic) {
  CaseEvidence evidence = case_at(20, 5);
  evidence.result->found.metrics.set("dram_read_bytes", 70e6);
  evidence.result->found.metrics.set("dram_write_bytes", 10e6);
  EXPECT_EQ(limit_of(evidence), LimitKind::main_memory);
}

TEST(Bottleneck, IsLaunchCostWhenAnEmptyKernelTakesMostOfTheTime) {
  CaseEvidence evidence = case_at(1, 1);
  evidence.empty_launch_ns = 0.8e6;
  EXPECT_EQ(limit_of(evidence), LimitKind::launch_cost);
  evidence.empty_launch_ns = 0.3e6;
  EXPECT_EQ(limit_of(evidence), std::nullopt);
}

TEST(Bottleneck, IsIdleUnitsOnlyIfTheyCostMoreThanTheBusyOnesLose) {
  const auto serial = [](double gflops) {
    CaseEvidence evidence = case_at(gflops, 0.1);
    evidence.result->found.details.set("threading", "none");
    return evidence;
  };
  EXPECT_EQ(limit_of(serial(110)), LimitKind::idle_units);
  EXPECT_EQ(limit_of(serial(2)), std::nullopt);
  CaseEvidence launched = case_at(200, 1);
  launched.code.launches = {{2, 256}};
  EXPECT_EQ(limit_of(launched), LimitKind::idle_units);
  launched.code.launches.push_back({64, 256});
  EXPECT_EQ(limit_of(launched), std::nullopt);
}

TEST(PerfScript, GivesEachSampleItsFunctionAndAnyLine) {
  const auto samples = read_perf_script(
      "     7f10 add<float, (Op)2> (/my (old) folder/k.so)\n  /a b/k.c:7 (discriminator 2)\n"
      "     7f20 [unknown] (/usr/lib/lib.so)\n  ??:0\n"
      " ffffffff schedule ([kernel.kallsyms])\n");
  ASSERT_EQ(samples.size(), 3U);
  EXPECT_EQ(samples[0].function, "add<float, (Op)2>");
  EXPECT_EQ(samples[0].library, "k.so");
  EXPECT_EQ(samples[0].file, "/a b/k.c");
  EXPECT_EQ(samples[0].line, 7U);
  EXPECT_EQ(samples[1].function, "");
  EXPECT_EQ(samples[1].file, "");
  EXPECT_EQ(samples[2].library, "[kernel.kallsyms]");
}

TEST(Page, GivesAnApproximateAnswersErrorAndTolerance) {
  CaseEvidence evidence = case_at(1, 1);
  auto& validation = evidence.result->found.validation;
  validation.verdict = CheckVerdict::passed;
  validation.rms_tolerance = 0.01;
  validation.rms_error = 0.005;
  const std::string page = explanation_page(evidence, "/");
  EXPECT_THAT(page, testing::ContainsRegex("error[ \n]+of[ \n]+0.5%"));
  EXPECT_THAT(page, testing::ContainsRegex("tolerance[ \n]+of[ \n]+1%"));
  EXPECT_EQ(page.find("right"), std::string::npos);
}

TEST(Page, ShowsCountersAndLetsNoTextSteerATerminal) {
  CaseEvidence evidence = case_at(1, 1);
  evidence.id = "a\x1b[2J";
  evidence.counters.emplace_back().name = "cycles";
  evidence.result->found.metrics.set("cycles", 2000);
  evidence.result->found.metrics.set("instructions", 500);
  evidence.code.loops = {{"/k\x1b.c", 1, 1, false, "\x1b[2J"}};
  evidence.code.notes = {"\x1b[2J"};
  const std::string page = explanation_page(evidence, "/");
  EXPECT_THAT(page, testing::ContainsRegex("cycles +2000\n +instructions per cycle +0.25"));
  EXPECT_EQ(page.find('\x1b'), std::string::npos);
}

}  // namespace
}  // namespace assay::host
