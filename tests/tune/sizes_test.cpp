#include "host/results/problem_distance.hpp"
#include "host/system/files.hpp"
#include "host/system/platform.hpp"
#include "tests/tune/recordings.hpp"

namespace assay::test {
namespace {

/// The toy's solution `shaped` takes 1 + |log2(tile / n)| units: each size has its own best tile.
class Sizes : public InScratch {
 protected:
  void write_suite(const std::string& params, const std::string& more = "") const {
    scratch_.write("s.yaml",
                   briefly(ticks("params: " + params + ", solutions: {name: shaped" + more + "}")));
  }
};

TEST(ProblemDistance, CountsDoublingsAndOtherKindsApart) {
  using Distance = host::ProblemDistance;
  const auto between = [](const char* one, const char* other, const Value::Map& defaults = {}) {
    Value params = host::params_in_id(one);
    for (const auto& [name, value] : defaults) params.set(name, value);
    return host::distance_between(one, params, other, host::params_in_id(other));
  };
  EXPECT_EQ(between("g[m=64,n=8]", "g[m=16,n=16]"), (Distance{0, 3}));
  EXPECT_EQ(between("g[m=64]", "g[batch=9,m=64]"), (Distance{0, 1}));
  EXPECT_EQ(between("g[dtype=f16,m=64]", "h[m=64]"), (Distance{2, 0}));
  EXPECT_EQ(between("g[m=64]", "g[batch=1024,m=64]", {{"batch", 1}}), (Distance{0, 10}));
  EXPECT_EQ(between("g[m=64]", "g[m=32]", {{"dtype", "f32"}, {"lda", 64}}), (Distance{0, 1}));
  EXPECT_EQ(between("g", "g"), Distance{});
}

TEST_F(Sizes, EachStartsFromTheWinnersOfTheNearestBeforeIt) {
  write_suite("{n: [256, 4, 250]}");
  const Value tuned = document({"tune", "s.yaml", "--budget", "9"});
  EXPECT_FALSE(search_in(tuned, 0).has("seeds"));
  EXPECT_THAT(search_in(tuned, 2)["seeds"].list(), ElementsAre("tick[n=256]", "tick[n=4]"));
  EXPECT_EQ(search_in(tuned, 2)["winner"], "tick[n=250]/toy:0/shaped[tile=256]");
  EXPECT_EQ(search_in(tuned, 2)["winner_try"], 1);
}

TEST_F(Sizes, ThatWereNeverTunedRunWithTheNearestKnobsThatFitAndSaySo) {
  write_suite("{n: [4, 64]}");
  ASSERT_EQ(assay({"tune", "s.yaml", "--out", "out"}).status, 0);
  write_suite("{n: 48}");
  const Ended ended = assay({"run", "s.yaml", "--tuned", "out", "--format", "json"});
  EXPECT_THAT(each_of(ended.json()["results"], "id"),
              ElementsAre("tick[n=48]/toy:0/shaped[tile=64]"));
  EXPECT_THAT(ended.err, HasSubstr("the knobs of tick[n=64]"));
  EXPECT_THAT(host::to_json(ended.result("shaped")["warnings"]),
              HasSubstr("the knobs of tick[n=64]"));

  write_suite("{n: 48}", ", knobs: {tile: [2, 4, 64]}, constraints: [n % tile == 0]");
  const Words dry{"run", "s.yaml", "--tuned", "out", "--dry-run"};
  EXPECT_EQ(assay(dry).out, "tick[n=48]/toy:0/shaped[tile=4]\n");
  write_suite("{n: 48, on_host: true}");
  EXPECT_THAT(assay(dry).err, HasSubstr("runs untuned"));
}

TEST_F(Sizes, AcrossThemAllTheOneBestSettingIsFoundWithItsCosts) {
  write_suite("{n: [4, 16, 64]}");
  for (const char* budget : {"100", "7"}) {
    const Value tuned =
        document({"tune", "s.yaml", "--across", "problems", "--budget", budget, "--out", budget});
    const Value& common = tuned["run"]["tuning"]["common"].list().at(0);
    EXPECT_EQ(common["knobs"]["tile"], 16) << budget;
    for (const Value& problem : tuned["run"]["tuning"]["problems"].list())
      EXPECT_LE(problem["tried"].count(), std::stoul(budget));
    if (budget != std::string("100")) continue;
    std::vector<double> ratios;
    for (const Value& each : common["problems"].list()) ratios.push_back(each["ratio"].real());
    EXPECT_THAT(ratios, ElementsAre(3, 1, 3));
    EXPECT_DOUBLE_EQ(common["ratio"].real(), std::cbrt(9));
  }
  EXPECT_EQ(assay({"run", "s.yaml", "--tuned", "100", "--dry-run"}).out,
            "tick[n=4]/toy:0/shaped[tile=16]\ntick[n=16]/toy:0/shaped[tile=16]\n"
            "tick[n=64]/toy:0/shaped[tile=16]\n");
  EXPECT_THAT(assay({"report", "100"}).out, testing::ContainsRegex("tick\\[n=64\\]: 3\\.00"));
  EXPECT_THAT(assay({"tune", "s.yaml", "--out", "100", "--resume"}).err, HasSubstr("--across"));
}

TEST_F(Sizes, WithNoSettingInCommonFailASearchAcrossThem) {
  write_suite("{n: [4, 16]}", ", knobs: {tile: [4, 16]}, constraints: [tile == n]");
  const Ended ended = assay({"tune", "s.yaml", "--across", "problems"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.err, HasSubstr("no one setting"));
}

using Precompiling = Sizes;

TEST_F(Precompiling, IsDoneForEachLaterCandidateOfAGpuAndNeverForACpu) {
  if (host::allowed_cpus().count() < 2) GTEST_SKIP() << "no core is idle";
  write_suite("{n: 16}");
  const Value tuned = document({"tune", "s.yaml", "--budget", "5"}, {"TOY_COMPILED=gpu.txt"});
  EXPECT_EQ(search_in(tuned)["tried"], 5);
  const Words compiled = split(read_file(scratch_.path("gpu.txt")), '\n');
  EXPECT_EQ(compiled.size(), 4U);
  for (const Value& each : tuned["results"].list()) {
    const std::string tile = host::to_json(each["knobs"]["tile"]);
    EXPECT_EQ(contains(compiled, tile), tile != "1") << tile;
  }
  document({"tune", "s.yaml", "--budget", "5"}, {"TOY_COMPILED=cpu.txt", "TOY_IS_CPU=1"});
  EXPECT_FALSE(exists(scratch_.path("cpu.txt")));
}

TEST_F(Precompiling, ThatCrashesCostsNoCandidate) {
  write_suite("{n: 16}");
  const Value tuned = document({"tune", "s.yaml"}, {"TOY_COMPILED=crash"});
  EXPECT_EQ(each_of(tuned["results"], "status"), Words(9, "ok"));
}

using Energy = Sizes;

TEST_F(Energy, IsReadInEveryRoundOfASearchForItAndNeedsASensor) {
  write_suite("{n: 4, ns: 5000000, in_out: false}", ", knobs: {tile: [64, 4]}");
  const Words command{"tune",     "s.yaml", "--objective", "energy", "--set", "measure.timer=wall",
                      "--budget", "2"};
  const Value winner = winner_in(document(command, {"TOY_SENSORS=on"}));
  EXPECT_EQ(winner["knobs"]["tile"], 4);
  EXPECT_EQ(winner["method"]["cache"], "warm");
  EXPECT_EQ(winner["round_joules_per_op"].list().size(), winner["round_medians_ns"].list().size());

  const Ended blind = assay(command);
  EXPECT_EQ(blind.status, 1);
  EXPECT_THAT(blind.err, HasSubstr("no sensor gives the energy of toy:0"));
}

}  // namespace
}  // namespace assay::test
