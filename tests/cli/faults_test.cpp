// What goes wrong in a plugin costs one case or one report, and never the run.
#include <csignal>

#include <elf.h>

#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

struct Fault {
  const char* solution;
  const char* status;
  const char* cause;
};

class Faults : public testing::TestWithParam<Fault> {};

TEST_P(Faults, GetsItsStatusAndCauseAndNoRateWhileTheNextCaseRuns) {
  const Fault fault = GetParam();
  const std::string limit = fault.status == std::string("timeout") ? "timeout: 1s" : "";
  const Ended ended = run_suite(sums(fault.solution + std::string(", honest"), limit));
  EXPECT_EQ(ended.status, 1);
  const Value result = ended.result(fault.solution);
  EXPECT_EQ(result["status"], fault.status);
  EXPECT_THAT(result["message"].text(), HasSubstr(fault.cause));
  EXPECT_THAT(ended.err, HasSubstr(fault.cause));
  EXPECT_EQ(result["validation"]["verdict"], result["status"] == "wrong" ? "failed" : "not_run");
  EXPECT_TRUE(result["time_ns"].is_null());
  EXPECT_TRUE(result["metrics"].map().empty());
  EXPECT_EQ(result["rank"], -1);
  EXPECT_EQ(ended.result("honest")["rank"], 0);
}

INSTANTIATE_TEST_SUITE_P(
    ASolutionThat, Faults,
    testing::ValuesIn(std::vector<Fault>{
        {"nothing", "wrong", "c[0] was not written, or was read first; 1003 of 1003"},
        {"no_tail", "wrong", "c[1000] was not written, or was read first; 3 of 1003"},
        {"one_off", "wrong", "c[501]"},
        {"one_nan", "wrong", "c[334] is NaN; 1 of 1003"},
        {"past_end", "wrong", "it wrote 1 element past the end of c"},
        {"before_start", "wrong", "it wrote 2 elements before the start of c"},
        {"spoils_input", "wrong", "it changed its input: b[5] is 0, and was "},
        {"accumulates", "wrong", "c[0] was not written, or was read first"},
        {"tires", "wrong", "with a few inputs changed"},
        {"looks_done", "wrong", "with a few inputs changed and the old output left in place"},
        {"remembers_inputs", "wrong", "after timing: c[0] was not written"},
        {"segfaults", "crashed",
         "killed by SIGSEGV (segmentation fault) while running the operation"},
        {"aborts", "crashed", "it last printed: assertion failed: n < 0"},
        {"quits", "crashed", "exited with status 0"},
        {"is_killed", "crashed", "killed by SIGKILL (as when memory runs out)"},
        {"closes_descriptors", "crashed", "the worker "},
        {"scribbles", "crashed", "something wrote to the worker's channel"},
        {"hangs", "timeout", "timed out after 1s while running the operation"},
        {"stops", "timeout", "timed out after 1s"},
        {"fails_late", "failed", "iteration 2: the device fell off the bus"},
        {"runs_out_of_memory", "failed", "out of host memory"}}),
    [](const auto& each) { return each.param.solution; });

TEST(Fault, TheSamplesBeforeACrashOrAFailureAreKept) {
  const Ended ended = run_suite(sums("crashes_late, fails_late"));
  EXPECT_EQ(ended.result("crashes_late")["samples_ns"].list().size(), 2);
  EXPECT_EQ(ended.result("fails_late")["samples_ns"].list().size(), 2);
}

TEST(Fault, ACaseThatEndsBadlyIsNotRunAgain) {
  const Ended ended =
      run_suite(sums("segfaults, honest", "measure: {rounds: 3}"), {"--log-level", "verbose"});
  EXPECT_THAT(ended.err, HasSubstr("honest, round 3"));
  EXPECT_THAT(ended.err, HasSubstr("segfaults, round 1"));
  EXPECT_THAT(ended.err, Not(HasSubstr("segfaults, round 2")));
}

TEST(Fault, WhatAPluginPrintsGoesToStandardErrorAsTextAndWithinALimit) {
  const Ended ended = run_suite(sums("chatty, flooding"));
  EXPECT_EQ(ended.status, 0);
  EXPECT_EQ(ended.result("chatty")["status"], "ok");
  EXPECT_THAT(ended.err, HasSubstr("{not json \\x1b[2J"));
  EXPECT_THAT(ended.err, HasSubstr("which is left out"));
  EXPECT_LT(ended.err.size(), 20'000);
}

TEST(Fault, ASolutionThatDeclinesOrLacksItsLibraryIsSkippedWithTheReason) {
  const Ended ended = run_suite(sums("picky, needs_library, honest"));
  EXPECT_EQ(ended.status, 0);
  EXPECT_EQ(ended.result("picky")["message"], "only on Tuesdays");
  EXPECT_EQ(ended.result("needs_library")["message"],
            "libabsent.so.7 is not installed; install absent");
  EXPECT_EQ(run_suite(sums("picky")).status, 1);
}

TEST(Fault, AReporterThatCrashesOrFailsCostsOnlyItsOwnReportAndLeavesNoFile) {
  const Scratch scratch;
  const std::string earlier = scratch.write("failing.txt", "earlier");
  const Ended ended =
      run_suite(sums("honest"), {"--format", "crashing:" + scratch.path("crashing.txt"), "--format",
                                 "failing:" + earlier, "--format", "events"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_EQ(ended.out, "run run problem solution result solution_end problem_end run_end");
  EXPECT_THAT(ended.err,
              HasSubstr("the crashing report was not written: the worker was killed by SIGSEGV"));
  EXPECT_THAT(ended.err, HasSubstr("the failing report was not written: out of ink"));
  EXPECT_THAT(files_in(scratch.path(), ""), ElementsAre(earlier));
  EXPECT_EQ(read_file(earlier), "earlier");
}

TEST(Fault, ASignalWhileReportingLosesNoReport) {
  const Ended ended =
      run_suite(sums("honest"), {"--format", "impatient:/dev/null", "--format", "json"});
  EXPECT_EQ(ended.status, 128 + SIGINT);
  EXPECT_EQ(ended.result("honest")["status"], "ok");
}

TEST(Fault, AReportThatCannotBeWrittenFailsTheRun) {
  const Ended ended = run_suite(sums("honest"), {"--format", "json:/dev/full"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.err, HasSubstr("No space left on device"));
}

TEST(Fault, PluginsThatCannotBeUsedAreExplainedAndTheRestStillWork) {
  const Scratch scratch;
  const std::string toy = read_file(hostile_plugins() + "/toy.so");
  scratch.write("notes.so",
                "This is a text file, and long enough to be taken for a header at first sight.\n");
  scratch.write("truncated.so", toy.substr(0, 5000));
  scratch.write("twin.so", toy);
  constexpr size_t machine_at = 18;
  scratch.write("foreign.so", std::string(toy).replace(machine_at, 1, 1, EM_S390));
  const Ended ended =
      run_assay({"list", "plugins", "--format", "json", "--plugin-path",
                 hostile_plugins("unloadable"), "--plugin-path", scratch.path(), "--plugin-path",
                 hostile_plugins("hanging"), "--plugin-path", hostile_plugins()});
  Value told;
  const Value plugins = ended.json();
  for (const Value& plugin : plugins.list()) {
    told.set(stem_of(plugin["file"].text()),
             plugin["status"].text() + ": " + plugin["reason"].text());
  }
  EXPECT_THAT(told["crashes"].text(), HasSubstr("refused: the worker was killed by SIGSEGV"));
  EXPECT_THAT(told["crashes_loading"].text(),
              HasSubstr("refused: the worker was killed by SIGSEGV"));
  EXPECT_THAT(told["hangs_loading"].text(), HasSubstr("refused: timed out after 10s"));
  EXPECT_THAT(told["dependent"].text(), HasSubstr("refused: it does not load: liblost.so"));
  EXPECT_THAT(told["foreign"].text(),
              HasSubstr("refused: it does not load: it is built for another kind of processor"));
  EXPECT_THAT(told["future"].text(),
              HasSubstr("version 2 of the plugin ABI, and this assay has version 1"));
  EXPECT_THAT(told["incomplete"].text(), HasSubstr("\"hollow\" lacks a required field"));
  EXPECT_THAT(told["notes"].text(), HasSubstr("refused: it does not load: invalid ELF header"));
  EXPECT_THAT(told["truncated"].text(),
              HasSubstr("refused: it does not load: the file is cut short"));
  EXPECT_EQ(told["twin"], "loaded: ");
  EXPECT_THAT(told["toy"].text(), HasSubstr("shadowed: " + scratch.path("twin.so")));
  EXPECT_EQ(told["cpu"], "loaded: ");
}

bool has_ended(int process) {
  const auto state = try_read_file("/proc/" + std::to_string(process) + "/stat");
  return !state || state->find(") Z ") != std::string::npos;
}

class Signals : public testing::TestWithParam<int> {};

TEST_P(Signals, KeepsTheFinishedCasesAndLeavesNoProcess) {
  const Scratch scratch;
  Program run({assay_command(run_arguments({"--format", "json", "--out", scratch.path()})),
               briefly(sums("honest, hangs, chatty"))});
  int worker = 0;
  int child = 0;
  ASSERT_TRUE(eventually([&] {
    return std::sscanf(run.err_so_far().c_str(), "hanging as %d and %d", &worker, &child) == 2;
  }));
  kill(run.id(), GetParam());
  const Ended ended = run.wait();

  EXPECT_EQ(ended.status, 128 + GetParam());
  EXPECT_TRUE(eventually([&] { return has_ended(worker) && has_ended(child); }));
  EXPECT_THAT(read_file(scratch.path("journal.jsonl")), HasSubstr("cpu:0/honest"));
  if (GetParam() == SIGKILL) return;
  EXPECT_EQ(ended.json()["run"]["complete"], false);
  EXPECT_EQ(ended.json()["results"].list().size(), 1);
  EXPECT_EQ(read_file(scratch.path("results.json")), ended.out);
}

INSTANTIATE_TEST_SUITE_P(ARunThatIsEnded, Signals, testing::Values(SIGINT, SIGTERM, SIGKILL));

}  // namespace
}  // namespace assay::test
