// `totals`, on the toy backend, whose times are known exactly.
#include "host/results/serial.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

/// On toy:0 a step takes 3 × 1 µs + 7 µs, and on toy:1 twice that.
const std::string step_suite = R"(
backends: toy
totals: [{name: step, unit: tokens, items: 2 * device.compute_units}]
benchmarks:
  - workload: tick
    solutions: [slow, fast]
    measure: {rounds: 2}
    part_of: {total: step, name: "a|<b>", times: 1 + 2}
  - {workload: tick, params: {ns: 7000}, solutions: fast, measure: {rounds: 2}, part_of: step}
  - {workload: tick, params: {ns: 99}, solutions: fast}
)";

TEST(Totals, AddEachPartsFastestSolutionOnEachDeviceAndAreTheSameFromSavedFiles) {
  const Scratch run;
  const Ended ended = run_suite(step_suite, {"--out", run.path(), "--format", "json"});
  ASSERT_EQ(ended.status, 0) << ended.err;
  const Value totals = ended.json()["run"]["totals"];
  ASSERT_THAT(each_of(totals, "device"), ElementsAre("toy:0", "toy:1"));
  const Value& total = totals.list()[0];
  EXPECT_DOUBLE_EQ(total["time_ns"].real(), 10'000);
  EXPECT_DOUBLE_EQ(total["items_per_s"].real(), 800'000);
  EXPECT_DOUBLE_EQ(totals.list()[1]["items_per_s"].real(), 400'000);
  EXPECT_NEAR(total["items_per_s_low"].real(), 800'000, 1);
  EXPECT_THAT(each_of(total["parts"], "solution"), ElementsAre("fast", "fast"));
  EXPECT_DOUBLE_EQ(total["parts"].list()[0]["share"].real(), 0.3);

  for (const char* file : {"journal.jsonl", "results.json"}) {
    EXPECT_EQ(run_assay({"report", run.path(file), "--format", "json"}).json()["run"]["totals"],
              totals);
  }
  const Ended again = run_assay(run_arguments({"--format", "json"}),
                                host::to_json(ended.json()["run"]["resolved_suite"]));
  EXPECT_EQ(again.json()["run"]["totals"], totals) << again.err;

  const std::string table = run_assay({"report", run.path()}).out;
  EXPECT_THAT(table, HasSubstr("step on toy:0: 800000 tokens/s (800000 to 800000), 10.0 "));
  EXPECT_THAT(
      table, testing::ContainsRegex("tick +fast +1 +7.00 [^ ]+ +70.0%  [^ ]+\n  a\\|<b> +fast +3"));
  EXPECT_THAT(run_assay({"report", run.path(), "--format", "markdown"}).out,
              HasSubstr("| `a\\|<b>` | `fast` | 3 | 3.00 \u00b5s | 30.0% |"));
}

TEST(Totals, HaveNoTimeOrRateIfAPartIsWrongOrLeftOut) {
  const std::string suite = R"(
totals: {name: step}
benchmarks:
  - {workload: vector_add, params: {n: 1003}, solutions: [honest, one_off], part_of: step}
  - {workload: vector_add, params: {n: 1009}, solutions: one_off, part_of: {total: step, name: last}}
)";
  const Value total = run_suite(suite).json()["run"]["totals"].list().at(0);
  for (const char* key : {"time_ns", "items_per_s"}) EXPECT_FALSE(total.has(key)) << key;
  EXPECT_EQ(total["parts"].list()[0]["solution"], "honest");
  EXPECT_FALSE(total["parts"].list()[0].has("share"));
  EXPECT_THAT(run_suite(suite, {}).out,
              HasSubstr("step on cpu:0: no total, for want of last (wrong)"));
  EXPECT_THAT(run_suite(suite, {"--filter", "*1003*"}).out,
              HasSubstr("for want of last (not run)"));
  EXPECT_THAT(run_suite(suite + "verify: false", {}).out,
              HasSubstr("not every answer was checked"));

  const Ended changed = run_suite(suite, {"--param", "n=5", "--format", "json"});
  EXPECT_FALSE(changed.json()["run"].has("totals"));
  EXPECT_THAT(changed.err, HasSubstr("totals hold only for its own problems"));
}

TEST(Totals, OfTwoSuitesStayApart) {
  const Scratch files;
  const auto suite = [&](const std::string& name, const std::string& time) {
    return files.write(
        name + ".yaml",
        briefly("totals: {name: step}\n" +
                ticks("solutions: fast, part_of: step, params: {ns: " + time + "}")));
  };
  const Value totals = run_assay({"run", suite("one", "10"), suite("two", "20"), "--format", "json",
                                  "--plugin-path", hostile_plugins()})
                           .json()["run"]["totals"];
  ASSERT_THAT(each_of(totals, "name"), ElementsAre("step", "two step"));
  EXPECT_DOUBLE_EQ(totals.list()[1]["time_ns"].real(), 20);
}

TEST(Totals, MistakesInThemAreErrorsWithTheirPlace) {
  for (const auto& [totals, entry, message] : std::initializer_list<std::array<const char*, 3>>{
           {"{name: step}", "part_of: stop", "unknown total \"stop\""},
           {"{name: step}", "part_of: step, params: {n: [1, 2]}", "a part is one problem"},
           {"{name: step}", "part_of: {total: step, times: 0}", "times: "},
           {"{name: step}", "part_of: {times: 2}", "name the \"total\""},
           {"{name: step, items: device.colour}", "part_of: step", "items: "},
           {"[{name: step}, {name: step}]", "part_of: step", "two totals are called"}}) {
    const Ended ended = run_suite(std::string("totals: ") + totals + "\n" + ticks(entry));
    EXPECT_EQ(ended.status, 2) << entry;
    EXPECT_THAT(ended.err, testing::AllOf(HasSubstr("<stdin>:"), HasSubstr(message)));
  }
}

}  // namespace
}  // namespace assay::test
