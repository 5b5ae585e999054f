#include "host/analysis/analysis.hpp"

#include <gmock/gmock.h>

#include "host/analysis/comparing.hpp"
#include "host/analysis/side_by_side.hpp"
#include "host/analysis/summary.hpp"
#include "host/run/round_history.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/program.hpp"

namespace assay::host {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Rounds = std::vector<std::vector<double>>;

const Work some_work{1000, 300, 100, 400, "f32"};

RecordedCase recorded(const std::string& solution, const Rounds& rounds,
                      const Work& work = some_work) {
  RecordedCase each;
  each.about.id = each.about.solution = solution;
  each.about.backend = "d";
  each.about.device = 0;
  each.about.rounds = rounds.size();
  for (const auto& samples : rounds) {
    Round& round = each.rounds.emplace_back();
    round.samples_ns = samples;
    round.converged = true;
    round.work = work;
    round.validation = {CheckVerdict::passed};
  }
  return each;
}

/// The documents of all the results, in their order.
Value::List analysed(const std::vector<RecordedCase>& cases, const Value& facts = {},
                     const std::vector<MeasuredCeiling>& ceilings = {}) {
  const RunHeader run{.devices = {{.id = "d:0", .facts = facts}}};
  Value::List documents;
  for (const Contest& contest : analyse({run, true, cases, ceilings}).contests) {
    for (const Result& result : contest) documents.push_back(result_document(result));
  }
  return documents;
}

Words ids_of(const Value::List& results) {
  Words ids;
  for (const Value& result : results)
    ids.push_back(result["id"].text() + std::to_string(result["rank"].integer()));
  return ids;
}

TEST(Tiles, AreHeldToTheProblemTheUnitsAndTheirWaves) {
  RecordedCase tiled = recorded("a", {{10}});
  tiled.rounds[0].details.set("tile", Value::Map{{"extent", Value::List{1000, 1000}},
                                                 {"size", Value::List{128, 128}},
                                                 {"threads", 256}});
  const Value metrics =
      analysed({tiled},
               Value::Map{{"compute_units", 120}, {"wave_size", 64}, {"simds_per_unit", 4}})
          .at(0)["metrics"];
  EXPECT_EQ(metrics["tile0_granularity"], 0.9765625);
  EXPECT_EQ(metrics["tile1_granularity"], 0.9765625);
  EXPECT_NEAR(metrics["cu_granularity"].real(), 0.53333, 1e-5);
  EXPECT_EQ(metrics["wave_granularity"], 1.0);
  EXPECT_NEAR(metrics["total_granularity"].real(), 0.50863, 1e-5);
  EXPECT_EQ(metrics["gflops_per_cu"], 100.0 / 64);
  const Value waveless = analysed({tiled}, Value::Map{{"compute_units", 16}}).at(0)["metrics"];
  EXPECT_EQ(waveless["gflops_per_cu"], 100.0 / 16);
  EXPECT_FALSE(waveless.has("total_granularity"));
}

TEST(Ranking, PutsAFinalistAheadOfACandidateWithAFewLuckySamples) {
  std::vector cases{recorded("lucky", {{5}}), recorded("final", {{4}}),
                    recorded("final", {{10}, {10}})};
  for (size_t index = 0; index < cases.size(); ++index) {
    cases[index].about.index = index;
    cases[index].about.stage = index == 2 ? Stage::finalist : Stage::screened;
  }
  const Value::List results = analysed(cases);
  EXPECT_THAT(ids_of(results), ElementsAre("final0", "lucky1"));
  EXPECT_EQ(results[0]["time_ns"]["median"], 10.0);
  EXPECT_EQ(results[1]["solution_index"], 0);
}

TEST(Summary, OfThreeSamplesHasNoIntervalAndRatesFromTheMedian) {
  const Value result =
      analysed({recorded("a", {{310, 305, 320}}, {4096, 32768, 16384, 0, "f32"})}).at(0);
  const Value& time = result["time_ns"];
  EXPECT_EQ(time["median"], 310.0);
  EXPECT_EQ(time["min"], 305.0);
  EXPECT_NEAR(time["mean"].real(), 311.67, 0.01);
  EXPECT_NEAR(time["stddev"].real(), 7.64, 0.01);
  EXPECT_NEAR(time["p95"].real(), 319, 1e-9);
  EXPECT_NEAR(time["p99"].real(), 319.8, 1e-9);
  EXPECT_TRUE(time["ci_low"].is_null());
  EXPECT_NEAR(result["metrics"]["gflops"].real(), 13.21, 0.01);
  EXPECT_NEAR(result["metrics"]["gbps"].real(), 158.55, 0.01);
}

TEST(Summary, OfRoundsWeighsEachTheSameAndIsAsUnsureAsTheyDiffer) {
  const Value time =
      analysed({recorded("a", {std::vector(100, 10.0), {20}, {30}})}).at(0)["time_ns"];
  EXPECT_EQ(time["median"], 20.0);
  EXPECT_LT(time["ci_low"].real(), 10);
  EXPECT_GT(time["ci_high"].real(), 30);
}

TEST(Summary, OfSixRoundsReachesAsFarAsARepeatMayButNotPastTheSamples) {
  Rounds rounds{{50, 90, 91}, {90}, {100}, {100}, {110}, {109, 110, 112}};
  const Value time = analysed({recorded("a", rounds)}).at(0)["time_ns"];
  // The logarithms' deviation is 0.08978, and Student's t for 5 degrees of freedom is 2.5706.
  EXPECT_NEAR(time["ci_low"].real(), 100 / std::exp(2.5706 * 0.08978 / std::sqrt(3)), 0.01);
  EXPECT_EQ(time["ci_high"], 112.0);
}

TEST(Summary, OneBadRoundTakesTheTimeFromAll) {
  RecordedCase each = recorded("a", {{10}, {11}});
  each.rounds[1].status = Status::wrong;
  each.rounds[1].message = "c[0] is off";
  const Value result = analysed({each}).at(0);
  EXPECT_EQ(result["message"], "in round 2: c[0] is off");
  EXPECT_TRUE(result["time_ns"].is_null());
  EXPECT_EQ(result["samples_ns"].list().size(), 2);
}

TEST(Summary, OfACaseThatLacksRoundsSaysSo) {
  RecordedCase each = recorded("a", {{10}});
  each.about.rounds = 5;
  const Value result = analysed({each}).at(0);
  EXPECT_EQ(result["converged"], false);
  EXPECT_THAT(result["warnings"].list(), ElementsAre("the run ended after 1 of its 5 rounds"));
}

TEST(Speedup, RestsOnPairedRoundsSoDriftCancels) {
  RecordedCase ours = recorded("ours", {{10}, {100}, {20}, {50}, {10}, {80}});
  ours.about.baseline = "theirs";
  const Value metrics =
      analysed({ours, recorded("theirs", {{12}, {110}, {23}, {60}, {13}, {100}})}).at(0)["metrics"];
  EXPECT_EQ(metrics["speedup"], 1.2);
  EXPECT_EQ(metrics["speedup_low"], 1.1);
  EXPECT_EQ(metrics["speedup_high"], 1.3);
}

TEST(Speedup, IsAbsentWithAWarningForABaselineThatFailedOrSolvedAnotherProblem) {
  RecordedCase ours = recorded("ours", {{10}});
  ours.about.baseline = "theirs";
  RecordedCase failed = recorded("theirs", {{20}});
  RecordedCase other = failed;
  failed.rounds[0].status = Status::wrong;
  other.about.params = Value::Map{{"n", 2}};
  for (const RecordedCase& theirs : {failed, other}) {
    const Value result = analysed({ours, theirs}).at(0);
    EXPECT_FALSE(result["metrics"].has("speedup"));
    EXPECT_THAT(result["warnings"].list().at(0).text(), HasSubstr("no speed-up"));
  }
}

TEST(Ranking, IsByTheChosenStatisticAndWithinOneSetOfSettings) {
  std::vector cases{recorded("steady", {{10, 10, 10}}), recorded("apart", {{50}}),
                    recorded("lucky", {{5, 11, 11}})};
  cases[1].about.settings = "threads=1";
  EXPECT_THAT(ids_of(analysed(cases)), ElementsAre("steady0", "lucky1", "apart0"));
  for (RecordedCase& each : cases) each.about.rank_by = RankBy::min;
  EXPECT_THAT(ids_of(analysed(cases)), ElementsAre("lucky0", "steady1", "apart0"));
}

TEST(Ranking, LeavesOutAnUnnamedSolutionThatDeclinedUnlessAllDid) {
  RecordedCase declined = recorded("declined", {{}});
  declined.rounds[0].status = Status::skipped;
  declined.rounds[0].declined = true;
  EXPECT_THAT(ids_of(analysed({declined, recorded("a", {{1}})})), ElementsAre("a0", "declined-1"));
  declined.about.is_named = false;
  EXPECT_THAT(ids_of(analysed({declined, recorded("a", {{1}})})), ElementsAre("a0"));
  EXPECT_THAT(ids_of(analysed({declined})), ElementsAre("declined-1"));
}

Words standings_of(const Value::List& results) {
  Words standings;
  for (const Value& result : results) standings.push_back(result["standing"].otherwise("").text());
  return standings;
}

TEST(Standing, IsFastestOnlyForACaseThatLeadsInEveryRound) {
  const RecordedCase leader = recorded("leader", {{10}, {20}, {10}, {30}, {10}, {15}});
  const RecordedCase behind = recorded("behind", {{11}, {22}, {12}, {33}, {11}, {18}});
  const RecordedCase once_ahead = recorded("once", {{11}, {22}, {11}, {29}, {11}, {17}});
  const Value::List apart = analysed({behind, leader});
  EXPECT_THAT(standings_of(apart), ElementsAre("fastest", "behind"));
  EXPECT_EQ(apart[0]["metrics"]["vs_slowest_low"], 1.1);
  EXPECT_EQ(apart[1]["metrics"]["vs_fastest_high"], 1.2);
  EXPECT_FALSE(apart[0]["metrics"].has("vs_fastest_low"));
  EXPECT_THAT(standings_of(analysed({behind, once_ahead, leader})),
              ElementsAre("tied", "tied", "behind"));
}

TEST(Standing, IsATieForALeadThatCodePlacementCouldGive) {
  EXPECT_THAT(
      standings_of(analysed({recorded("a", Rounds(6, {1000})), recorded("b", Rounds(6, {1005}))})),
      ElementsAre("tied", "tied"));
}

TEST(Standing, NeedsAFactorOfTwoWithOneRound) {
  EXPECT_THAT(
      standings_of(analysed({recorded("a", {{10}}), recorded("b", {{19}}), recorded("c", {{21}})})),
      ElementsAre("tied", "tied", "behind"));
}

TEST(Standing, GoesByTheStatisticThatRanksAndPassesOverScreenedCandidates) {
  std::vector cases{recorded("lucky", Rounds(6, {5, 11, 11})),
                    recorded("steady", Rounds(6, {10, 10, 10})), recorded("screened", {{5}})};
  for (RecordedCase& each : cases) each.about.rank_by = RankBy::min;
  cases[2].about.stage = Stage::screened;
  const Value::List results = analysed(cases);
  EXPECT_THAT(standings_of(results), ElementsAre("fastest", "behind", ""));
  EXPECT_EQ(results[1]["metrics"]["vs_fastest"], 2.0);
}

/// Six steady rounds, beside which the reference kernel took `reference_ns`.
RunResults run_at(double time_ns, double reference_ns, const char* model = "one") {
  RecordedCase each = recorded("a", Rounds(6, {time_ns}));
  for (Round& round : each.rounds) round.reference_ns = reference_ns;
  const RunDevice device{.id = "d:0", .facts = Value::Map{{"name", model}}};
  return analyse({RunHeader{.suite = "s", .devices = {device}}, true, {each}, {}});
}

TEST(Drift, ASpeedThatOnlyAnEarlierRunMetWidensTheInterval) {
  const test::Scratch cache;
  setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
  const auto run = [](const char* solution, double time_ns, double reference_ns,
                      const Words& warnings = {}) {
    RecordedCase each = recorded(solution, Rounds(6, {time_ns}));
    for (Round& round : each.rounds) {
      round.reference_ns = reference_ns;
      round.warnings = warnings;
      recall_other_speeds(each.about, round);
    }
    const TimeSummary time = summarise(each).time.value_or(TimeSummary{});
    return std::vector{time.ci_low.value_or(0), time.median, time.ci_high.value_or(0)};
  };
  EXPECT_THAT(run("a", 100, 50), ElementsAre(100, 100, 100));
  EXPECT_THAT(run("a", 150, 70), ElementsAre(100, 150, 150));
  EXPECT_THAT(run("a", 100, 50), ElementsAre(100, 100, 150));

  EXPECT_THAT(run("b", 900, 100, {"the machine is busy"}), ElementsAre(900, 900, 900));
  EXPECT_THAT(run("b", 900, 50), ElementsAre(900, 900, 900));
  EXPECT_THAT(run("b", 100, 50), ElementsAre(100, 100, 100)) << "the code changed, not the machine";
  EXPECT_THAT(run("b", 10, 100), ElementsAre(10, 10, 40)) << "no more than the machine explains";
}

TEST(Drift, OfTheMachineIsNoChangeOfTheCaseButAnotherModelIs) {
  const auto judged = [](const RunResults& after) {
    return compare_separate(run_at(100, 50), after, {}).cases.at(0).judgement;
  };
  EXPECT_EQ(judged(run_at(130, 50)).change, Change::slower);
  EXPECT_EQ(judged(run_at(130, 66)).change, Change::unsure);
  EXPECT_THAT(judged(run_at(130, 66)).message, HasSubstr("1.32 times"));
  EXPECT_EQ(judged(run_at(170, 66)).change, Change::unsure);
  EXPECT_EQ(judged(run_at(180, 66)).change, Change::slower);
  EXPECT_EQ(judged(run_at(130, 66, "another")).change, Change::slower);
  EXPECT_THAT(compare_separate(run_at(100, 50), run_at(100, 50), {}).notes.at(0),
              HasSubstr("allow for the machine's drift"));
  // A machine that has become faster may hide a case that has become slower.
  EXPECT_EQ(judged(run_at(100, 35)).change, Change::unsure);
  // What speeds the reference up, such as cores that share a cache, may slow the case down.
  EXPECT_EQ(judged(run_at(130, 35)).change, Change::unsure);
  EXPECT_EQ(judged(run_at(150, 35)).change, Change::slower);
}

TEST(Drift, DecidesNoWinnerAmongRunsSideBySide) {
  const auto first_beside = [](const RunResults& other) {
    return side_by_side({run_at(100, 50), other}, {"old", "new"}).contests.at(0).at(0).standing;
  };
  EXPECT_EQ(first_beside(run_at(130, 50)), Standing::fastest);
  EXPECT_EQ(first_beside(run_at(130, 66)), Standing::tied);
}

TEST(Expectations, IncludeTheirLimitsAndAreMissedByAMetricThatIsAbsent) {
  RecordedCase each = recorded("a", {{100}});
  each.about.expect = {{"gflops", 10, 10}, {"time", 100, 100}};
  EXPECT_EQ(analysed({each}).at(0)["status"], "ok");
  each.about.expect = {{"gflops", 10.001, {}}, {"speedup", 1, {}}};
  EXPECT_EQ(
      analysed({each}).at(0)["message"],
      "gflops is 10, and at least 10.001 is expected; it has no speedup to compare with `expect`");
  each.about.expect = {{"gflops", {}, 0.0922}};
  EXPECT_EQ(analysed({each}).at(0)["message"],
            "gflops is 10.0 GFLOP/s, and at most 92.2 MFLOP/s is expected");
}

}  // namespace
}  // namespace assay::host
