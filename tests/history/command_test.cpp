// `assay history`, driven as a user would.
#include <filesystem>

#include <gmock/gmock.h>

#include "common/files.hpp"
#include "tests/history/nightly_run.hpp"
#include "tests/support/printing.hpp"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class HistoryCommand : public testing::Test {
 protected:
  Ended history(Words arguments = {}) {
    arguments.insert(arguments.begin(), {"history", "runs"});
    return Program({assay_command(arguments), "", files.path()}).wait();
  }

  /// "VERDICT MACHINE ID RUNS" for each case.
  Words verdicts(int status, Words arguments = {}) {
    arguments.insert(arguments.end(), {"--format", "json"});
    const Ended ended = history(arguments);
    EXPECT_EQ(ended.status, status) << ended.err;
    document = ended.json();
    Words all;
    for (const Value& each : document["cases"].list()) {
      all.push_back(fmt::format("{} {} {} {}", each["verdict"].text(), each["machine"].text(),
                                each["id"].text(), each["runs"].list().size()));
    }
    return all;
  }

  void save_steady(int days) {
    for (int day = 1; day <= days; ++day) NightlyRun{day, {{"a"}}}.save(files);
  }

  int validated() {
    return Program({{"/usr/bin/jsonschema", SOURCES "/schemas/history.schema.json"},
                    host::to_json(document)})
        .wait()
        .status;
  }

  Scratch files;
  Value document;
};

TEST_F(HistoryCommand, NamesTheRunOfAStepAndWhatChangedWhateverTheOrderOfTheFiles) {
  for (int day = 1; day <= 20; ++day) {
    NightlyRun run{day, {{"a"}, {"b"}}};
    if (day >= 13) run = {day, {{"a"}, {"b", 1200, 32}}, "node1", "560\033[2J"};
    files.write(fmt::format("runs/{}.json", day * 7 % 23), run.document());
  }
  EXPECT_THAT(verdicts(1), ElementsAre("slower node1 b/toy:0/mine[tile=32] 20",
                                       "steady node1 a/toy:0/mine[tile=16] 20"));
  const Value step = document["cases"].list().at(0)["steps"].list().at(0);
  EXPECT_EQ(document["runs"].list().at(step["run"].count())["commit"], "c13");
  EXPECT_NEAR(step["ratio"].real(), 1.2, 0.002);
  EXPECT_THAT(history().out,
              AllOf(HasSubstr("at runs/22.json (2026-03-13T02:00:00Z, commit c13)"),
                    HasSubstr("knob tile: 16 -> 32"), HasSubstr("driver: 550 -> 560"),
                    HasSubstr("commit: c12 -> c13"), Not(HasSubstr("\033")),
                    HasSubstr("Failed: 1 slower, 1 steady.")));
  EXPECT_EQ(history({"--threshold", "25%"}).status, 0);
  EXPECT_EQ(history({"--fail-on", "none"}).status, 0);
}

TEST_F(HistoryCommand, TooFewRunsAreInconclusiveAndCopiesAreNoMoreRuns) {
  save_steady(4);
  files.write("runs/copy.json", NightlyRun{2, {{"a"}}}.document());
  EXPECT_THAT(verdicts(3, {"runs/1"}), ElementsAre("new node1 a/toy:0/mine[tile=16] 4"));
  EXPECT_EQ(document["passed"], false);
  EXPECT_THAT(history().out, AllOf(HasSubstr("needs 5 runs"), HasSubstr("Inconclusive: 1 new.")));
}

TEST_F(HistoryCommand, CasesMayComeGoAndFail) {
  for (int day = 1; day <= 20; ++day) {
    NightlyRun run{day, {{"breaks", day < 18 ? 1000.0 : 0}, {"flaky", day == 9 ? 0 : 1000.0}}};
    if (day <= 15) run.cases.push_back({"goes", day < 8 ? 1000.0 : 2000});
    if (day >= 19) run.cases.push_back({"comes"});
    if (day % 3 == 0) run.cases.push_back({"seldom"});
    run.save(files);
  }
  files.write("runs/other.json", NightlyRun{.day = 21, .suite = "other"}.document());
  EXPECT_THAT(verdicts(1), ElementsAre("broken node1 breaks/toy:0/mine[tile=16] 17",
                                       "missing node1 goes/toy:0/mine[tile=16] 15",
                                       "new node1 comes/toy:0/mine[tile=16] 2",
                                       "steady node1 flaky/toy:0/mine[tile=16] 19",
                                       "steady node1 seldom/toy:0/mine[tile=16] 6"));
  EXPECT_EQ(validated(), 0);
  document.set("passed", true);
  EXPECT_EQ(validated(), 1);
  EXPECT_THAT(history().out, AllOf(HasSubstr("broke at runs/18/node1"), HasSubstr("SIGSEGV"),
                                   HasSubstr("it failed in 1 of 20 runs")));
  EXPECT_EQ(history({"--fail-on", "slower"}).status, 0);
  EXPECT_EQ(history({"--fail-on", "missing"}).status, 1);
}

TEST_F(HistoryCommand, KnobsThatOneRunSweepsAreSeparateCases) {
  for (int day = 1; day <= 8; ++day) NightlyRun{day, {{"a", 1000, 8}, {"a", 3000, 16}}}.save(files);
  EXPECT_THAT(verdicts(0), ElementsAre("steady node1 a/toy:0/mine[tile=8] 8",
                                       "steady node1 a/toy:0/mine[tile=16] 8"));
}

TEST_F(HistoryCommand, MachinesWithTheSameUuidsStayApart) {
  for (int day = 1; day <= 12; ++day) {
    NightlyRun{day, {{"a", 1000}, {"a", 1500, 16, 1}}, "node1", "550", {"0", "0"}}.save(files);
    NightlyRun{day, {{"a", day < 7 ? 2000.0 : 2400}}, "node2", "550", {"0"}}.save(files);
  }
  EXPECT_THAT(verdicts(1), ElementsAre("slower node2 a/toy:0/mine[tile=16] 12",
                                       "steady node1 a/toy:0/mine[tile=16] 12",
                                       "steady node1 a/toy:1/mine[tile=16] 12"));
}

TEST_F(HistoryCommand, ACardIsFollowedByItsUuidUntilItIsReplaced) {
  for (int day = 1; day <= 12; ++day) {
    NightlyRun run{day, {{"a", 1000}, {"a", 1500, 16, 1}}, "node1", "550", {"A", "B"}};
    if (day >= 7) run = {day, {{"a", 1500}, {"a", 1000, 16, 1}}, "node1", "550", {"B", "C"}};
    run.save(files);
  }
  EXPECT_THAT(verdicts(0), ElementsAre("missing node1 a/toy:0/mine[tile=16] 6",
                                       "steady node1 a/toy:0/mine[tile=16] 12",
                                       "steady node1 a/toy:1/mine[tile=16] 6"));
}

TEST_F(HistoryCommand, ACardOrAMachineThatIsGoneIsNotSteadyAndHidesNoFault) {
  for (int day = 1; day <= 14; ++day) {
    const double worse = day < 7 ? 1000 : 1500;
    NightlyRun run{
        day, {{"a"}, {"a", 1000, 16, 1}, {"b", worse, 16, 1}}, "node1", "550", {"A", "B"}};
    if (day == 14) run = {day, {{"a"}}, "node1", "550", {"A"}};
    run.save(files);
    if (day <= 11) NightlyRun{day, {{"a"}}, "node2"}.save(files);
    if (day <= 13) NightlyRun{day, {{"a"}}, "node3"}.save(files);
  }
  EXPECT_THAT(
      verdicts(1),
      ElementsAre("slower node1 b/toy:1/mine[tile=16] 13", "missing node1 a/toy:1/mine[tile=16] 13",
                  "missing node2 a/toy:0/mine[tile=16] 11", "steady node1 a/toy:0/mine[tile=16] 14",
                  "steady node3 a/toy:0/mine[tile=16] 13"));
}

TEST_F(HistoryCommand, SuitesThatTakeTurnsStayApartButARenamedOneGoesOn) {
  for (int day = 1; day <= 28; ++day) {
    const bool is_cold = day % 4 == 0 || day > 24;
    NightlyRun{
        .day = day, .cases = {{"a", is_cold ? 2000.0 : 1000}}, .suite = is_cold ? "cold" : "warm"}
        .save(files);
    NightlyRun{.day = day, .cases = {{"a"}}, .machine = "node2", .suite = day < 9 ? "old" : "new"}
        .save(files);
  }
  EXPECT_THAT(verdicts(0), ElementsAre("steady node1 a/toy:0/mine[tile=16] 10",
                                       "steady node1 a/toy:0/mine[tile=16] 18",
                                       "steady node2 a/toy:0/mine[tile=16] 28"));
  EXPECT_THAT(history().out, AllOf(HasSubstr("node1 cold a/"), HasSubstr("node1 warm a/")));
}

TEST_F(HistoryCommand, SaysWhenTheNewestRunMissedItsExpectations) {
  save_steady(8);
  std::string text = NightlyRun{9, {{"a"}}}.document();
  text.replace(text.find(R"("ok")"), 4, R"("missed", "message": "it is hot")");
  files.write("runs/9.json", text);
  EXPECT_THAT(history().out, HasSubstr("missed `expect`: it is hot"));
}

TEST_F(HistoryCommand, RunnersWithNewNamesCanStandInForEachOther) {
  for (int day = 1; day <= 12; ++day) {
    const std::string name = fmt::format("ci{}", day);
    NightlyRun{day, {{"a", day < 7 ? 1000.0 : 1200}}, name, "550", {name}}.save(files);
  }
  EXPECT_EQ(verdicts(3).size(), 12);
  EXPECT_THAT(history().out, HasSubstr("--any-machine"));
  EXPECT_THAT(verdicts(1, {"--any-machine"}), ElementsAre("slower ci12 a/toy:0/mine[tile=16] 12"));
}

TEST_F(HistoryCommand, ADamagedRunPreventsAPassButItsOwnReportDoesNot) {
  save_steady(8);
  EXPECT_EQ(history({"--format", "json:runs/history.json"}).status, 0);
  EXPECT_EQ(history().status, 0);
  files.write("runs/9/results.json", NightlyRun{9, {{"a"}}}.document().substr(0, 200));
  EXPECT_THAT(verdicts(3), ElementsAre("steady node1 a/toy:0/mine[tile=16] 8"));
  EXPECT_THAT(document["warnings"].list().at(0).text(), HasSubstr("runs/9/results.json"));
  EXPECT_EQ(history({"runs/9"}).status, 2);
}

TEST_F(HistoryCommand, BadInputIsRefused) {
  save_steady(2);
  make_folder(files.path("empty"));
  for (const auto& [arguments, cause] : std::vector<std::pair<Words, std::string>>{
           {{"nowhere"}, "nowhere"},
           {{"empty"}, "holds no run"},
           {{"--threshold", "5"}, "--threshold"},
           {{"--fail-on", "slowr"}, "did you mean \"slower\""},
           {{"--format", "csv"}, "does not report histories"},
           {{"--format", "json:runs/1/node1/results.json"}, "holds the run itself"}}) {
    const Ended ended = history(arguments);
    EXPECT_EQ(ended.status, 2) << cause;
    EXPECT_THAT(ended.err, HasSubstr(cause));
  }
}

TEST_F(HistoryCommand, ReadsTheFirstReleasesRuns) {
  std::filesystem::copy(SOURCES "/tests/stored/0.1.0", files.path("runs"),
                        std::filesystem::copy_options::recursive);
  EXPECT_THAT(verdicts(1),
              AllOf(testing::Contains("new node01 vector_add[n=1003]/cpu:0/tuned 1"),
                    testing::Contains("broken node01 vector_add[n=1003]/cpu:0/segfaults 0")));
  EXPECT_EQ(document["runs"].list().size(), 2);
  EXPECT_THAT(document["warnings"].list(), testing::IsEmpty());
}

TEST_F(HistoryCommand, ARealRunsDocumentAndItsJournalGiveTheSameHistory) {
  const Ended ran = run_assay({"run", "--workload", "vector_add", "--param", "n=4096", "--solution",
                               "tuned", "--set", "ceilings=false", "--set", "measure.rounds=2",
                               "--set", "metadata.commit=0123e45", "--out", files.path("runs/1")});
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(verdicts(3).size(), 1);
  EXPECT_EQ(document["runs"].list().at(0)["commit"], "0123e45");
  const Value of_document = document;
  std::filesystem::remove(files.path("runs/1/results.json"));
  verdicts(3);
  EXPECT_EQ(document, of_document);
}

}  // namespace
}  // namespace assay::test
