// What pages say of failures, from runs of the real program.
#include <string>

#include <fmt/core.h>

#include "tests/cli/suites.hpp"
#include "tests/plugins/reporters/html/html_fixture.hpp"

namespace assay::test {
namespace {

TEST_F(Html, MarksTheWrongElementAndGivesEachRowItsReason) {
  const std::string page = files.path("run.html");
  const Ended ended = run_suite(sums("honest, one_off, past_end", "expect: {gbps: {min: 2e6}}"),
                                {"--format", "json", "--format", "html:" + page});
  browser.open(page);
  for (const char* solution : {"honest", "one_off", "past_end"}) {
    filter("#cases", solution);
    EXPECT_THAT(text("#cases tbody"), HasSubstr(ended.result(solution)["message"].text()));
  }
  filter("#cases", "missed");
  EXPECT_THAT(text("#cases .note"), HasSubstr("B/s, and at least 2.00 PB/s is expected"));

  filter("#cases", "one_off");
  browser.click("tbody tr");
  const Words marked = texts("dialog .wrong td");
  ASSERT_THAT(marked, ElementsAre("c[501] wrong", Not(IsEmpty()), Not(IsEmpty())));
  EXPECT_THAT(text("dialog .message"),
              AllOf(HasSubstr("c[501] is " + marked[1] + ", expected"), HasSubstr(marked[2])));
  EXPECT_NEAR(std::stod(marked[1]) - std::stod(marked[2]), 0.001, 1e-5);

  browser.go(-1);
  filter("#cases", "past_end");
  browser.click("tbody tr");
  EXPECT_THAT(text("dialog[open] .dump"), HasSubstr("c[1002]"));
  EXPECT_THAT(texts("dialog .wrong"), IsEmpty()) << "each element of the tensor is right";
}

TEST_F(Html, ShowsATotalsRateAndItsPartsOrWhyThereIsNone) {
  const std::string page = files.path("run.html");
  run_suite(R"(
totals: [{name: step, unit: tokens, items: 4}, {name: broken}]
benchmarks:
  - {workload: tick, backends: toy, devices: 0, solutions: fast, part_of: {total: step, name: <b>}}
  - {workload: tick, backends: toy, devices: 0, params: {ns: 3000}, solutions: fast, part_of: step}
  - {workload: vector_add, params: {n: 1003}, solutions: one_off, part_of: broken}
)",
            {"--format", "html:" + page});
  browser.open(page);
  EXPECT_THAT(texts("#totals strong"), ElementsAre("1,000,000", "4.00 \u00b5s"));
  EXPECT_THAT(texts("#totals td:first-child"), ElementsAre("tick", "<b>"));
  EXPECT_THAT(text("#totals tbody tr"), HasSubstr("75.0%"));
  EXPECT_THAT(text("#totals"), HasSubstr("for want of vector_add (wrong)"));
  browser.click("#totals .link");
  EXPECT_THAT(text("dialog[open]"), HasSubstr("ns=3000"));
}

TEST_F(Html, ListsAComparisonsWorstFailuresFirstAndShowsCodeWithoutBackticks) {
  const auto saved = [&](const char* name, int delay, int last_delay) {
    constexpr const char* entry =
        "{{workload: tick, params: {{n: {}}}, solutions: [{{name: fast, knobs: {{delay: {}}}}}]}}";
    run_suite("backends: toy\ndevices: 0\nbenchmarks: [" +
                  fmt::format(entry, "[1, 2, 3, 4, 5]", delay) + ", " +
                  fmt::format(entry, 6, last_delay) + "]",
              {"--out", files.path(name), "--format", "json"});
    return files.path(name);
  };
  const std::string page = files.path("change.html");
  run_assay({"compare", saved("old", 1, 1), saved("new", 3, 1024), "--format", "html:" + page});
  browser.open(page);
  EXPECT_THAT(texts("#verdict li strong"),
              ElementsAre("1,024×", "+200%", "+200%", "+200%", "+200%"));
  EXPECT_EQ(text("#verdict code"), "assay run --against");
  EXPECT_THAT(text("main"), Not(HasSubstr("`")));

  // A compiler's and a linker's own quotes stay.
  const Value failed = with(sweep()[0][2], from_json(R"({"warnings": ["set `rounds`"],
    "message": "no `gemm' in `a.c`\nerror: `x` is unknown"})"));
  open(run_page(made_up_run(), {{failed}}));
  EXPECT_THAT(texts("#verdict .message"),
              ElementsAre("no `gemm' in a.c\nerror: `x` is unknown", "set rounds"));
}

TEST_F(Html, GivesAFleetsEvidenceInTheUnitsOfItsTables) {
  for (const std::string node : {"n1", "n2", "n3"}) {
    Program(
        {assay_command(run_arguments({"--out", files.path("fleet/" + node), "--format", "json"})),
         briefly(ticks("params: {n: 15}, solutions: fast")),
         "",
         {"SLURMD_NODENAME=" + node, "TOY_NODE=" + node,
          node == "n2" ? "TOY_SLOWNESS=2" : "TOY_SLOWNESS=1"}})
        .wait();
  }
  const std::string page = files.path("fleet.html");
  run_assay({"fleet", "report", files.path("fleet"), "--format", "html:" + page});
  browser.open(page);
  EXPECT_EQ(texts("#groups td.number").at(0), "60.0 MB/s");
  EXPECT_EQ(text("#findings .message"),
            "it runs at 30.0 MB/s, 50.0% below the median of 3 like devices, 60.0 MB/s");
}

}  // namespace
}  // namespace assay::test
