#include <gmock/gmock.h>

#include "host/analysis/analysis.hpp"
#include "host/run/cache_search.hpp"
#include "tests/support/printing.hpp"

namespace assay::host {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint64_t mebibyte = 1 << 20;

RecordedCase timed(const std::string& id, double time_ns, const Work& work) {
  RecordedCase each;
  each.about.id = each.about.problem = each.about.solution = id;
  each.about.backend = "d";
  each.about.device = 0;
  each.about.rounds = 1;
  Round& round = each.rounds.emplace_back();
  round.samples_ns = {time_ns};
  round.converged = true;
  round.work = work;
  round.validation = {CheckVerdict::passed};
  return each;
}

RecordedCase computing(const std::string& id, double gflops, const char* type = "f32") {
  return timed(id, 1000 / gflops, {1000, 0, 0, 0, type});
}

RecordedCase reading(const std::string& id, double gbps, uint64_t bytes,
                     Ceiling measures = Ceiling::none) {
  return timed(id, static_cast<double>(bytes) / gbps, {0, bytes, 0, bytes, "f32", measures});
}

MeasuredCeiling probed(const char* fact, double rate) { return {"d:0", {}, fact, rate, "probe"}; }

/// The results' documents, by their ids.
Value placed(const std::vector<RecordedCase>& cases, const Value& facts,
             const std::vector<MeasuredCeiling>& ceilings = {}) {
  const RunHeader run{.devices = {{.id = "d:0", .facts = facts}}, .roofline_version = 2};
  Value documents;
  for (const Contest& contest : analyse({run, true, cases, ceilings}).contests) {
    for (const Result& result : contest) documents.set(result.about.id, result_document(result));
  }
  return documents;
}

TEST(Roofline, HoldsAResultToTheCeilingThatBinds) {
  const auto against = [](double gflops, double gbps) -> Value {
    return placed(
        {timed("a", 100, {1000, 300, 100, 400, "f32"})},
        Value::Map{{"peak_gflops_f32", gflops}, {"peak_gbps", gbps}, {"cache_bytes", 100}})["a"];
  };
  const Value by_arithmetic = against(20, 40);
  EXPECT_EQ(by_arithmetic["metrics"]["efficiency"], 0.5);
  EXPECT_EQ(by_arithmetic["metrics"]["arithmetic_intensity"], 2.5);
  EXPECT_EQ(by_arithmetic["roofline"]["bound"], "arithmetic");
  EXPECT_EQ(by_arithmetic["roofline"]["fits_in_cache"], false);
  EXPECT_EQ(by_arithmetic["roofline"]["peak_gbps_source"], "stated by the backend");
  EXPECT_THAT(by_arithmetic["warnings"].list(), ElementsAre());
  EXPECT_EQ(against(20, 5)["metrics"]["efficiency"], 0.8);
  EXPECT_EQ(against(20, 5)["roofline"]["bound"], "memory");
  const Value too_fast = against(20, 2);
  EXPECT_THAT(too_fast["warnings"].list().at(0).text(),
              HasSubstr("above the device's limit of 2.00 GB/s"));
  EXPECT_FALSE(too_fast["metrics"].has("efficiency"));
}

TEST(Roofline, HasNoEfficiencyWhileACeilingIsUnknown) {
  const Value result = placed({timed("a", 100, {1000, 300, 100, 400, "f32"})}, {},
                              {probed("peak_gbps", 8), {"d:0", 2, "peak_gflops_f32", 8, ""}})["a"];
  EXPECT_EQ(result["metrics"]["peak_gbps"], 8.0);
  EXPECT_FALSE(result["metrics"].has("peak_gflops"));
  EXPECT_FALSE(result["metrics"].has("efficiency"));
}

TEST(Roofline, Holds16BitWorkToTheFasterOfItsOwnUnitAndF32s) {
  const auto with = [](std::vector<MeasuredCeiling> own) -> Value {
    own.push_back(probed("peak_gflops_f32", 20));
    return placed({computing("a", 10, "bf16")}, {}, own)["a"];
  };
  EXPECT_EQ(with({})["metrics"]["efficiency"], 0.5);
  EXPECT_THAT(with({})["roofline"]["peak_gflops_source"].text(), HasSubstr("f32's"));
  EXPECT_EQ(with({probed("peak_gflops_bf16", 12)})["metrics"]["efficiency"], 0.5);
  EXPECT_EQ(with({probed("peak_gflops_bf16", 40)})["metrics"]["efficiency"], 0.25);
}

TEST(Roofline, GivesNoShareAboveOneAndNoneOfACeilingThatIsShownToBeWrong) {
  const auto beside = [](const RecordedCase& fast) {
    return placed({fast, computing("slow", 50)}, {}, {probed("peak_gflops_f32", 100)});
  };
  const Value by_noise = beside(computing("fast", 103));
  EXPECT_FALSE(by_noise["fast"]["metrics"].has("efficiency"));
  EXPECT_EQ(by_noise["fast"]["roofline"]["above_ceiling"], true);
  EXPECT_EQ(by_noise["slow"]["metrics"]["efficiency"], 0.5);

  RecordedCase twice = computing("fast", 194);
  const Value by_another_unit = beside(twice);
  EXPECT_FALSE(by_another_unit["fast"]["metrics"].has("efficiency"));
  EXPECT_THAT(by_another_unit["fast"]["warnings"].list().at(0).text(),
              HasSubstr("above the ceiling of 100"));
  EXPECT_FALSE(by_another_unit["slow"]["metrics"].has("efficiency"));
  EXPECT_FALSE(by_another_unit["slow"]["metrics"].has("peak_gflops"));

  twice.rounds[0].validation = {};
  EXPECT_EQ(beside(twice)["slow"]["metrics"]["efficiency"], 0.5);
}

TEST(Roofline, AResultAboveItsCeilingMeetsALeastEfficiency) {
  const auto status = [](double gflops) -> Value {
    RecordedCase each = computing("a", gflops);
    each.about.expect = {{"efficiency", 0.9, {}}};
    return placed({each}, {}, {probed("peak_gflops_f32", 100)})["a"]["status"];
  };
  EXPECT_EQ(status(103), "ok");
  EXPECT_EQ(status(80), "missed");
}

TEST(Roofline, TakesAMatrixUnitsCeilingFromItsProbeUnlessTheDatasheetShowsThatToBeShort) {
  const auto ceiling = [](double measured, double fastest) -> Value {
    return placed({computing("a", 10, "bf16"), computing("fastest", fastest, "bf16")},
                  Value::Map{{"peak_gflops_bf16", 1000}, {"peak_gflops_f32", 60}},
                  {probed("peak_gflops_bf16", measured)})["a"]["metrics"]["peak_gflops"];
  };
  EXPECT_EQ(ceiling(900, 800), 900.0);
  EXPECT_EQ(ceiling(1100, 800), 1100.0);
  EXPECT_EQ(ceiling(620, 500), 1000.0);
  EXPECT_EQ(ceiling(900, 950), 1000.0);
  EXPECT_EQ(placed({computing("a", 500, "bf16")}, Value::Map{{"peak_gflops_f32", 60}},
                   {probed("peak_gflops_bf16", 1000)})["a"]["metrics"]["efficiency"],
            0.5);
}

TEST(Roofline, TakesAMemoryCeilingOnlyFromAProbeThatIsOutOfCache) {
  const Value small = placed(
      {reading("small", 10, 100, Ceiling::memory), reading("large", 1, 1000, Ceiling::memory)},
      Value::Map{{"cache_bytes", 100}})["small"];
  EXPECT_EQ(small["metrics"]["peak_gbps"], 1.0);
  EXPECT_FALSE(small["metrics"].has("efficiency"));
  EXPECT_EQ(small["roofline"]["fits_in_cache"], true);
  EXPECT_THAT(small["roofline"]["peak_gbps_source"].text(), HasSubstr("measured by large"));
}

TEST(Roofline, GoesByTheCacheThatWasMeasured) {
  const auto on = [](uint64_t stated, double measured) -> Value {
    return placed({reading("a", 8, 60 * mebibyte)}, Value::Map{{"cache_bytes", stated * mebibyte}},
                  {probed("peak_gbps", 16), probed("cache_bytes", measured * mebibyte)})["a"];
  };
  EXPECT_EQ(on(300, 24)["roofline"]["fits_in_cache"], false);
  EXPECT_EQ(on(300, 24)["metrics"]["efficiency"], 0.5);
  EXPECT_EQ(on(300, 0)["roofline"]["fits_in_cache"], false);
  EXPECT_EQ(on(32, 64)["roofline"]["fits_in_cache"], true);
}

TEST(CacheSearch, FindsTheSizeWithoutMeasuringFarAboveIt) {
  const auto found = [](uint64_t stated, uint64_t real) {
    return search_cache_size(stated * mebibyte, [&](uint64_t bytes) {
      EXPECT_LE(bytes, std::max<uint64_t>(2 * real, 32) * mebibyte);
      return bytes <= real * mebibyte;
    });
  };
  EXPECT_EQ(found(32, 32), 32 * mebibyte);
  EXPECT_EQ(found(300, 26), 24 * mebibyte);
  EXPECT_EQ(found(300, 300), 256 * mebibyte);
  EXPECT_EQ(found(32, 64), 64 * mebibyte);
  EXPECT_EQ(found(8, 1000), 32 * mebibyte);
  EXPECT_EQ(found(32, 0), 0U);
}

}  // namespace
}  // namespace assay::host
