// `rounds: auto`, on the toy backend, whose times are known exactly.
#include <set>

#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

Value::List rounds_in(const Scratch& run) {
  Value::List rounds;
  for (const std::string& line : split(read_file(run.path("journal.jsonl")), '\n')) {
    if (Value record = host::from_json(line); record["record"] == "round")
      rounds.push_back(std::move(record));
  }
  return rounds;
}

Value result_with(const std::string& measure) {
  return run_assay(run_arguments({"--format", "json"}),
                   ticks("solutions: fast, measure: {batch: 1, " + measure + "}"))
      .result("fast");
}

TEST(Rounds, ByDefaultSixPassOverTheWholeSuiteWithOneWorkerEach) {
  const Scratch run;
  const Ended ended = run_assay(run_arguments({"--out", run.path()}),
                                ticks("solutions: [slow, fast], params: {n: [100, 200]}"));
  ASSERT_EQ(ended.status, 0) << ended.err;
  const Value::List rounds = rounds_in(run);
  ASSERT_EQ(rounds.size(), 24);
  std::set<int64_t> workers;
  for (size_t place = 0; place < rounds.size(); ++place) {
    const Value& worker = rounds[place]["round"]["metrics"]["process"];
    workers.insert(worker.integer());
    EXPECT_EQ(worker, rounds[place / 4 * 4]["round"]["metrics"]["process"]);
    EXPECT_EQ(rounds[place]["case"]["params"]["n"], place % 4 < 2 ? 100 : 200);
    if (place / 4 % 2 == 1) {
      EXPECT_NE(rounds[place]["case"]["id"], rounds[place - 4]["case"]["id"]) << "not reversed";
    }
  }
  EXPECT_EQ(workers.size(), 6);
  EXPECT_THAT(ended.out, testing::ContainsRegex(R"(\* fast .* 2\.00[^ ]+ +[^ ]+0\.0%)"));
}

TEST(Rounds, ShareTheRulesSamplesUnlessTheirNumberIsSet) {
  EXPECT_EQ(host::to_json(result_with("iterations: 10")["round_samples"]), "[2,2,2,2,1,1]");
  EXPECT_EQ(host::to_json(result_with("iterations: 2")["round_samples"]), "[1,1]");
  EXPECT_EQ(host::to_json(result_with("iterations: 10, rounds: 2")["round_samples"]), "[10,10]");
  EXPECT_EQ(host::to_json(result_with("window: 4, max_iterations: 9")["round_samples"]), "[4,4]");
}

TEST(Rounds, AllEndBeforeASoakStarts) {
  const Scratch run;
  const std::string entry = "- {workload: vector_add, solutions: honest, params: {n: ";
  run_suite("benchmarks:\n" + entry + "1}}\n" + entry + "2}, soak: 10ms}\n" + entry + "3}}\n",
            {"--out", run.path(), "--set", "measure.rounds=2"});
  std::vector<int64_t> sizes;
  for (const Value& round : rounds_in(run)) {
    sizes.push_back(round["case"]["params"]["n"].integer());
    EXPECT_EQ(round["round"].has("reference_ns"), sizes.back() != 2);
  }
  EXPECT_THAT(sizes, ElementsAre(1, 1, 2, 3, 3));
}

TEST(Rounds, ThatCannotTellTwoCasesApartShowATieInEveryFormat) {
  const Scratch run;
  const std::string suite = ticks("solutions: [fast, {name: fast, knobs: {delay: 1}}]");
  run_assay(run_arguments({"--out", run.path()}), suite);
  const auto report = [&](const char* format) {
    return run_assay({"report", run.path(), "--format", format});
  };
  EXPECT_THAT(each_of(report("json").json()["results"], "standing"), ElementsAre("tied", "tied"));
  EXPECT_THAT(report("table").out, testing::AllOf(HasSubstr("\n= fast "), HasSubstr("\n= fast["),
                                                  Not(HasSubstr("\n* "))));
  EXPECT_THAT(report("markdown").out, HasSubstr("**`fast`** \\="));
  EXPECT_THAT(report("csv").out, HasSubstr(",ok,0,tied,"));
}

}  // namespace
}  // namespace assay::test
