#include <map>

#include "host/measure/chance.hpp"
#include "host/system/files.hpp"
#include "tests/tune/recordings.hpp"

namespace assay::test {
namespace {

class Replay : public InScratch {
 protected:
  Replay() { save("c.json", cache_of(bowl)); }

  /// Each result's knobs and status, in the order of rank.
  static Words outcomes(const Value& replayed) {
    Words lines;
    for (const Value& each : replayed["results"].list())
      lines.push_back(host::to_json(each["knobs"]) + each["status"].text());
    return lines;
  }
};

TEST_F(Replay, OfACacheFindsItsBestAndSaysThatNothingWasMeasured) {
  const Value replayed = document({"tune", "--replay", "c.json", "--budget", "30"});
  EXPECT_EQ(winner_in(replayed)["id"], "blur[x=64]/recorded:0/recorded[x=8,y=3]");
  EXPECT_EQ(winner_in(replayed)["time_ns"]["median"], 2e6);
  EXPECT_EQ(winner_in(replayed)["validation"]["verdict"], "not_run");
  EXPECT_EQ(winner_in(replayed)["standing"], "fastest");
  EXPECT_EQ(replayed["run"]["replayed"], "c.json");
  EXPECT_EQ(replayed["results"].list().size(), 30U);
  EXPECT_EQ(search_in(replayed)["tried"], 30);
  EXPECT_EQ(search_in(replayed)["candidates"].real(), 71);
  EXPECT_THAT(assay({"tune", "--replay", "c.json"}).out, HasSubstr("Replayed from c.json"));
}

TEST_F(Replay, FailsWhatFailedThereAndChargesATryForIt) {
  const Value replayed = document({"tune", "--replay", "c.json"});
  EXPECT_EQ(search_in(replayed)["tried"], 71);
  const Value& last = replayed["results"].list().back();
  EXPECT_EQ(last["knobs"]["x"], 12);
  EXPECT_EQ(last["status"], "failed");
  EXPECT_THAT(last["message"].text(), HasSubstr("RuntimeFailedConfig"));

  save("c.json", cache_of([](auto...) { return Value("InvalidConfig"); }));
  const Ended ended = assay({"tune", "--replay", "c.json", "--budget", "9", "--format", "json"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_EQ(search_in(ended.json())["tried"], 9);
}

TEST_F(Replay, FollowsTheSeed) {
  const auto with = [&](const char* seed) {
    return outcomes(document({"tune", "--replay", "c.json", "--budget", "12", "--set", seed}));
  };
  EXPECT_EQ(with("seed=5"), with("seed=5"));
  EXPECT_NE(with("seed=5"), with("seed=6"));
}

TEST_F(Replay, ReadsEveryFormatAlikeGzippedOrNot) {
  const Ended first =
      assay({"tune", "--replay", "c.json", "--out", "run", "--format", "t4:t4.json"});
  ASSERT_EQ(first.status, 0) << first.err;
  const std::string whole = read_file(scratch_.path("c.json"));
  scratch_.write("unclosed.json", whole.substr(0, whole.size() - 2) + ",\n");
  ASSERT_EQ(shell("gzip -k c.json t4.json run/results.json run/journal.jsonl").status, 0);
  Words expected = outcomes(document({"tune", "--replay", "c.json"}));
  std::ranges::sort(expected);
  for (const char* file : {"c.json.gz", "unclosed.json", "t4.json", "t4.json.gz", "run",
                           "run/results.json.gz", "run/journal.jsonl.gz"}) {
    const Value replayed = document({"tune", "--replay", file});
    EXPECT_THAT(outcomes(replayed), testing::UnorderedElementsAreArray(expected)) << file;
    EXPECT_EQ(winner_in(replayed)["time_ns"]["median"], 2e6) << file;
  }
}

TEST_F(Replay, OfARunMissesNoRounds) {
  scratch_.write("s.yaml", briefly(ticks("solutions: {name: fast, knobs: {delay: [1, 4, 1024]}}")));
  ASSERT_EQ(assay({"tune", "s.yaml", "--out", "run"}).status, 0);
  const Value replayed = document({"tune", "--replay", "run"});
  EXPECT_EQ(search_in(replayed)["tried"], 3);
  EXPECT_THAT(host::to_json(replayed), testing::Not(HasSubstr("the run ended after")));
}

TEST_F(Replay, OfT4TakesItsUnitAndItsKindsOfFailure) {
  scratch_.write("t.json", R"({"results": [
    {"configuration": {"v": "a"}, "invalidity": "correct", "times": {"runtimes": [4, 6]}},
    {"configuration": {"v": "b"}, "invalidity": "correct", "measurements": [{"name": "time", "value": 7}]},
    {"configuration": {"v": "c"}, "invalidity": "correctness", "measurements": [{"name": "time", "value": 1}]},
    {"configuration": {"v": "d"}, "invalidity": "timeout"}], "metadata": {"timeunit": "microseconds"}})");
  const Value replayed = document({"tune", "--replay", "t.json"});
  EXPECT_THAT(each_of(replayed["results"], "status"), ElementsAre("ok", "ok", "wrong", "timeout"));
  EXPECT_EQ(winner_in(replayed)["time_ns"]["median"], 5000.0);
}

TEST_F(Replay, OfT4TakesEachMeasurementInItsOwnUnit) {
  scratch_.write("t.json", R"({"results": [
    {"configuration": {"v": 1}, "invalidity": "correct", "measurements": [{"name": "time", "value": 2, "unit": "s"}]},
    {"configuration": {"v": 2}, "invalidity": "correct", "measurements": [
      {"name": "time", "value": 3, "unit": "ms"}, {"name": "energy", "value": 5, "unit": "mJ"}]}]})");
  const Value replayed = document({"tune", "--replay", "t.json"});
  EXPECT_EQ(winner_in(replayed)["time_ns"]["median"], 3e6);
  EXPECT_FALSE(winner_in(replayed)["metrics"].has("joules_per_op"));
}

TEST_F(Replay, RefusesWhatItCannotHonour) {
  ASSERT_EQ(shell("gzip -c c.json | head -c 300 > cut.gz; echo '[1]' > other.json").status, 0);
  for (const auto& [arguments, fault] : std::vector<std::pair<Words, const char*>>{
           {{"cut.gz"}, "cut short"},
           {{"other.json"}, "not a Kernel Tuner cache"},
           {{"missing.json"}, "missing.json: cannot replay it"},
           {{"c.json", "--budget", "3s"}, "a count"},
           {{"c.json", "--set", "threads=2"}, "only seed"},
           {{"c.json", "--solution", "mine"}, "leave no"},
           {{"c.json", "--format", "json:c.json"}, "a recorded space"},
           {{"c.json", "quick"}, "excludes"}}) {
    Words command{"tune", "--replay"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    const Ended ended = assay(command);
    EXPECT_EQ(ended.status, 2) << fault;
    EXPECT_THAT(ended.err, HasSubstr(fault));
  }
}

TEST_F(Replay, LetsTheObjectiveChooseTheWinner) {
  const Value replayed =
      document({"tune", "--replay", "c.json", "--objective", "energy", "--budget", "30"});
  EXPECT_EQ(host::to_json(winner_in(replayed)["knobs"]), R"({"x":2,"y":1})");
  EXPECT_EQ(winner_in(replayed)["metrics"]["joules_per_op"].real(), 1);
  EXPECT_EQ(replayed["run"]["tuning"]["objective"], "energy");
}

TEST_F(Replay, StartsFromTheWinnerOfAnotherDevice) {
  ASSERT_EQ(assay({"tune", "--replay", "c.json", "--out", "first"}).status, 0);
  save("d.json", cache_of(bowl, "Other card", 128));
  const Words command{"tune", "--replay", "d.json", "--budget", "30"};
  EXPECT_GT(search_in(document(command))["winner_try"].count(), 1U);
  Words seeded = command;
  seeded.insert(seeded.end(), {"--tuned", "first"});
  const Value search = search_in(document(seeded));
  EXPECT_EQ(search["winner_try"], 1);
  EXPECT_THAT(search["seeds"].list(), ElementsAre("blur[x=64] on Card"));
}

using Effects = Replay;

TEST_F(Effects, AreThoseOfEachKnobAloneThoughAGuidedSearchTriesGoodValuesTogether) {
  const Value replayed = document({"tune", "--replay", "c.json", "--budget", "45"});
  std::map<std::string, int64_t> furthest;
  for (const Value& each : replayed["results"].list()) {
    if (each["status"] != "ok") continue;
    furthest["x"] = std::max(furthest["x"], std::abs(each["knobs"]["x"].integer() - 8));
    furthest["y"] = std::max(furthest["y"], std::abs(each["knobs"]["y"].integer() - 3));
  }
  const Value effects = search_in(replayed)["effects"];
  ASSERT_THAT(each_of(effects, "knob"), ElementsAre("x", "y"));
  EXPECT_NEAR(effects.list()[0]["ratio"].real() / std::pow(1.25, furthest["x"]), 1, 0.01);
  EXPECT_NEAR(effects.list()[1]["ratio"].real() / std::pow(1.05, furthest["y"]), 1, 0.01);
  EXPECT_EQ(effects.list()[0]["best"], 8);
  EXPECT_EQ(effects.list()[1]["best"], 3);
}

TEST_F(Effects, OfAKnobWithManyValuesAreNotMadeOfNoise) {
  save("c.json", cache_of([](int64_t x, int64_t y) {
         const auto noise = static_cast<double>(host::derive_seed(x, y) % 1000) / 1000;
         return Value((y > 3 ? 1.3 : 1) * (1 + 0.3 * noise));
       }));
  const Value effects = search_in(document({"tune", "--replay", "c.json"}))["effects"];
  ASSERT_THAT(each_of(effects, "knob"), ElementsAre("y", "x"));
  EXPECT_LT(effects.list()[1]["ratio"].real(), 1.08);
}

TEST_F(Effects, AreRankedInTheTableWhichCountsEveryTry) {
  const std::string table = assay({"tune", "--replay", "c.json"}).out;
  EXPECT_THAT(table, testing::ContainsRegex("x 4\\.77.* \\(best 8\\), y 1\\.16.* \\(best 3\\)"));
  EXPECT_THAT(table, HasSubstr("71 tried, of 71 candidates"));

  scratch_.write("s.yaml",
                 briefly(ticks("solutions: {name: fast, knobs: {delay: [1, 2, 4, 1024]}}")));
  const Ended ended =
      assay({"tune", "s.yaml", "--budget", "1min", "--format", "table", "--format", "json:r.json"});
  EXPECT_EQ(search_in(host::from_json(read_file(scratch_.path("r.json"))))["tried"], 4);
  EXPECT_THAT(ended.out, HasSubstr("4 tried, of 4 candidates; not shown: 3 skipped"));
}

}  // namespace
}  // namespace assay::test
