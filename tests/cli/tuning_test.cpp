#include <csignal>
#include <thread>

#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

using namespace std::chrono_literals;

/// WAY picks what it does. It is right if that is 0, or 5 and above; the higher, the slower.
const std::string ways = R"(
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
void add(const float* a, const float* b, float* c, int64_t n) {
#if WAY == 1
  no_such_name;
#endif
  if (WAY == 2) abort();
  while (WAY == 3) pause();
  for (int64_t i = WAY == 4; i < n; ++i) c[i] = a[i] + b[i];
  if (WAY >= 5) usleep(1000 * WAY);
  if (getenv("TELL")) puts("launched");
})";

class Tune : public testing::Test {
 protected:
  Tune() { scratch_.write("add.c", ways); }

  void write_suite(const std::string& keys) const {
    scratch_.write(
        "s.yaml",
        briefly("timeout: 2s\n" +
                sums("{name: mine, source: add.c, entry: add, args: [a, b, c, 'i64:n'], " + keys +
                     "}")));
  }

  Invocation in_scratch(Words arguments, const Words& environment = {}) const {
    arguments.insert(arguments.end(), {"--plugin-path", hostile_plugins()});
    return {assay_command(arguments), "", scratch_.path(), environment};
  }
  Ended assay(const Words& arguments, const Words& environment = {}) const {
    return Program(in_scratch(arguments, environment)).wait();
  }

  Scratch scratch_;
};

/// Such as "[delay=1] finalist ok 0".
Words standings(const Ended& ended) {
  Words lines;
  const Value document = ended.json();
  for (const Value& result : document["results"].list()) {
    const std::string& id = result["id"].text();
    lines.push_back(join({id.substr(id.rfind('/') + 1), result["tuning"].otherwise("-").text(),
                          result["status"].text(), std::to_string(result["rank"].integer())},
                         " "));
  }
  return lines;
}

TEST_F(Tune, SearchesAPluginsKnobsAndRunUsesThemOnEveryDeviceOfThatModel) {
  scratch_.write(
      "s.yaml",
      briefly(ticks("solutions: [slow, {name: fast, knobs: {delay: [1024, 3]}}], baseline: slow")));
  const Ended tuned = assay({"tune", "s.yaml", "--out", "out", "--format", "json"});
  ASSERT_EQ(tuned.status, 0) << tuned.err;
  EXPECT_THAT(standings(tuned),
              ElementsAre("slow[delay=1] finalist ok 0", "fast[delay=3] finalist ok 1",
                          "slow[delay=3] screened ok 2", "fast[delay=1024] screened ok 3",
                          "slow[delay=1024] screened ok 4"));
  const Value fast = tuned.result("fast");
  EXPECT_EQ(fast["round_medians_ns"], Value(Value::List(5, 3000.0)));
  EXPECT_EQ(fast["winner"], "tick[n=500]/toy:0/slow[delay=1]");
  EXPECT_EQ(fast["metrics"]["fastest_gflops"], 0.25);
  EXPECT_DOUBLE_EQ(fast["metrics"]["speedup"].real(), 2.0 / 3);
  EXPECT_EQ(fast["details"]["workspace_bytes"], 100);
  EXPECT_EQ(tuned.json()["run"]["tuning"]["problems"].list().at(0)["tried"], 5);

  const Words run{"run",      "-", "--plugin-path", hostile_plugins(),
                  "--device", "1", "--format",      "json"};
  const std::string suite = briefly(ticks("solutions: [fast, waiting]"));
  EXPECT_EQ(run_assay(run, suite).result("fast")["knobs"]["delay"], 1);
  Words with_record = run;
  with_record.insert(with_record.end(), {"--tuned", scratch_.path("out/tuned.json")});
  const Ended replayed = run_assay(with_record, suite);
  EXPECT_EQ(replayed.result("fast")["id"], "tick[n=500]/toy:1/fast[delay=3]");
  EXPECT_EQ(replayed.result("fast")["time_ns"]["median"], 6000.0);
  EXPECT_THAT(replayed.err, HasSubstr("toy:1/waiting is not in the --tuned file"));
}

TEST_F(Tune, RanksACandidateThatGoesWrongLastAndGoesOn) {
  write_suite("knobs: {WAY: [1, 2, 3, 4, 0, 6]}");
  const Ended ended = assay({"tune", "s.yaml", "--format", "json"});
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(standings(ended),
              ElementsAre("mine[WAY=0] finalist ok 0", "mine[WAY=6] screened ok 1",
                          "mine[WAY=1] screened failed -1", "mine[WAY=2] screened crashed -1",
                          "mine[WAY=3] screened timeout -1", "mine[WAY=4] screened wrong -1"));
}

TEST_F(Tune, AgainstTheClockGivesALoserNoTimeAndStillChecksWhatCouldWin) {
  write_suite("knobs: {WAY: [6, 60, 4]}");
  const Ended ended = assay({"tune", "s.yaml", "--budget", "1min", "--format", "json"});
  EXPECT_THAT(standings(ended), testing::UnorderedElementsAre("mine[WAY=6] finalist ok 0",
                                                              "mine[WAY=60] screened skipped -1",
                                                              "mine[WAY=4] screened wrong -1"));
  EXPECT_THAT(ended.out, HasSubstr("dropped unchecked"));
}

TEST_F(Tune, FailsForAProblemWithNoWinner) {
  write_suite("knobs: {WAY: [2, 4]}");
  const Ended broken = assay({"tune", "s.yaml"});
  EXPECT_EQ(broken.status, 1);
  EXPECT_THAT(broken.err, HasSubstr("vector_add[n=1003]/cpu:0 has no winner"));
  write_suite("knobs: {WAY: [0, 5]}, constraints: [WAY > n]");
  EXPECT_THAT(assay({"tune", "s.yaml"}).err,
              HasSubstr("no setting of its knobs meets its constraints"));
}

TEST_F(Tune, HoldsTheFinalsAgainWhenItsFinalistsGoWrong) {
  // The two faster settings are right only in the first process that runs each.
  scratch_.write("add.c", R"(#include <stdio.h>
#include <unistd.h>
void add(const float* a, const float* b, float* c, long n) {
  static int is_wrong = -1;
  const char mark[] = {'0' + WAY, 0};
  if (is_wrong < 0) is_wrong = WAY < 2 && !fopen(mark, "wx");
  for (long i = is_wrong; i < n; ++i) c[i] = a[i] + b[i];
  if (WAY > 0) usleep(WAY == 1 ? 1000 : 20000);
})");
  write_suite("knobs: {WAY: [0, 1, 2]}");
  EXPECT_THAT(standings(assay({"tune", "s.yaml", "--format", "json"})),
              ElementsAre("mine[WAY=2] finalist ok 0", "mine[WAY=0] finalist wrong -1",
                          "mine[WAY=1] finalist wrong -1"));
}

TEST_F(Tune, GivesEachFinalistTheSettingsOfItsOwnEntry) {
  scratch_.write(
      "s.yaml",
      briefly(ticks("solutions: slow, verify: false}, {workload: tick, solutions: fast")));
  const Ended ended = assay({"tune", "s.yaml", "--budget", "2", "--format", "json"});
  EXPECT_EQ(ended.result("fast")["validation"]["verdict"], "passed");
  EXPECT_EQ(ended.result("slow")["validation"]["verdict"], "not_run");
}

TEST_F(Tune, LosesItsBudgetToNeitherAHangNorABadConstraint) {
  write_suite("knobs: {WAY: [3, 0, 5]}, constraints: [n % (WAY - 5) < n]");
  const Ended ended =
      assay({"tune", "s.yaml", "--budget", "2s", "--out", "out", "--format", "json"});
  EXPECT_THAT(standings(ended),
              ElementsAre("mine[WAY=0] finalist ok 0", "mine[WAY=3] screened timeout -1"));
  EXPECT_THAT(ended.err, HasSubstr("divides by zero"));
  write_suite("knobs: {WAY: 6}");
  EXPECT_EQ(assay({"run", "s.yaml", "--tuned", "out", "--dry-run"}).out,
            "vector_add[n=1003]/cpu:0/mine[WAY=6]\n");
}

TEST_F(Tune, KeepsWithinTheWorkspaceLimitAndTheConstraints) {
  write_suite(
      "knobs: {WAY: 0, KIB: [1, 2, 3, 4]}, workspace: KIB * 1024, constraints: [KIB != 1 || n < "
      "device.threads]");
  EXPECT_THAT(
      standings(assay({"tune", "s.yaml", "--max-workspace", "2KiB", "--format", "json"})),
      ElementsAre("mine[KIB=2,WAY=0] finalist ok 0", "mine[KIB=3,WAY=0] screened skipped -1",
                  "mine[KIB=4,WAY=0] screened skipped -1"));
  EXPECT_EQ(assay({"run", "s.yaml", "--dry-run"}).out.find("KIB=1"), std::string::npos);
}

TEST_F(Tune, SearchesABillionSettingsWithinABudgetAndRunRefusesThem) {
  std::string knobs = "WAY: 0";
  for (const char name : std::string("ABCDEFGHI"))
    knobs += std::string(", K") + name + ": {from: 0, to: 9, step: 1}";
  write_suite("knobs: {" + knobs + "}");
  const Ended ended =
      assay({"tune", "s.yaml", "--budget", "10", "--out", "out", "--format", "json"});
  ASSERT_EQ(ended.status, 0) << ended.err;
  EXPECT_EQ(standings(ended).size(), 10U);
  EXPECT_EQ(ended.json()["run"]["tuning"]["problems"].list().at(0)["candidates"].real(), 1e9);
  EXPECT_EQ(assay({"validate", "s.yaml"}).status, 0);
  EXPECT_EQ(assay({"run", "s.yaml"}).status, 2);
  EXPECT_THAT(assay({"tune", "s.yaml"}).err, HasSubstr("give a --budget"));
  EXPECT_EQ(standings(assay({"run", "s.yaml", "--tuned", "out", "--format", "json"})).size(), 1U);
}

std::string billion_settings(const std::string& constraints) {
  std::string knobs = "knobs: {WAY: 0";
  for (const char name : std::string("PQRSTUVWX"))
    knobs += std::string(", ") + name + ": {from: 0, to: 9, step: 1}";
  return knobs + "}, constraints: " + constraints;
}

TEST_F(Tune, NeedsNoBudgetForTheFewSettingsInABillionThatMeetTheConstraints) {
  write_suite(billion_settings("[P * Q == 72, R + S == 18, T + U == 18, V + W + X == 27]"));
  const Ended ended = assay({"tune", "s.yaml", "--format", "json"});
  ASSERT_EQ(ended.status, 0) << ended.err;
  EXPECT_EQ(standings(ended).size(), 2U);
}

TEST_F(Tune, ThatCannotPruneItsSpaceHeedsItsBudgetAndSignals) {
  write_suite(billion_settings("P + Q + R + S + T + U + V + W + X == 81"));
  const Ended ended = assay({"tune", "s.yaml", "--search", "exhaustive", "--budget", "1ms"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.err, HasSubstr("could not look at all of them"));

  Program search(
      in_scratch({"tune", "s.yaml", "--search", "exhaustive", "--budget", "1h", "--out", "out"}));
  ASSERT_TRUE(eventually(
      [&] { return !try_read_file(scratch_.path("out/journal.jsonl")).value_or("").empty(); }));
  kill(search.id(), SIGTERM);
  const Ended stopped = search.wait();
  EXPECT_EQ(stopped.status, 128 + SIGTERM);
  EXPECT_THAT(stopped.err, HasSubstr("the search is unfinished"));
}

TEST_F(Tune, ResumesAfterAKillWithoutScreeningAnythingTwice) {
  write_suite("knobs: {WAY: [6, 4, 3, 0]}");
  const std::string journal = scratch_.path("out/journal.jsonl");
  {
    const Program first(in_scratch({"tune", "s.yaml", "--out", "out"}));
    // The defaults come first, and then the numbers in order, of which 3 hangs.
    for (int wait = 0; wait < 6000 && split(try_read_file(journal).value_or(""), '\n').size() < 3;
         ++wait)
      std::this_thread::sleep_for(10ms);
  }
  scratch_.write("out/journal.jsonl", read_file(journal) + R"({"record":"round","ca)");
  EXPECT_EQ(assay({"tune", "s.yaml", "--out", "out"}).status, 2);
  const Ended resumed = assay({"tune", "s.yaml", "--out", "out", "--resume", "--budget", "4",
                               "--search", "exhaustive", "--format", "json"});
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_EQ(resumed.json()["run"]["tuning"]["problems"].list().at(0)["budget"], "4");
  EXPECT_EQ(standings(resumed).front(), "mine[WAY=0] finalist ok 0");
  const auto is_screening = [](const std::string& line) {
    return line.find("\"screened\"") != std::string::npos;
  };
  EXPECT_EQ(std::ranges::count_if(split(read_file(journal), '\n'), is_screening), 4);
  EXPECT_EQ(assay({"tune", "s.yaml", "--out", "out", "--resume", "--format", "json"}).out,
            resumed.out);

  EXPECT_THAT(assay({"tune", "s.yaml", "--out", "out", "--resume", "--set", "seed=2"}).err,
              HasSubstr("resolved_suite.benchmarks[0].seed was 1, and is now 2"));
  scratch_.write("add.c", ways + "\n");
  EXPECT_THAT(assay({"tune", "s.yaml", "--out", "out", "--resume"}).err,
              HasSubstr("add.c has been edited"));
}

TEST_F(Tune, ThatIsInterruptedAnnouncesNoWinner) {
  write_suite("knobs: {WAY: [0, 3]}");
  Program search(in_scratch({"tune", "s.yaml", "--out", "out"}));
  ASSERT_TRUE(eventually([&] {
    return try_read_file(scratch_.path("out/journal.jsonl")).value_or("").find("screened") !=
           std::string::npos;
  }));
  kill(search.id(), SIGINT);
  EXPECT_THAT(search.wait().err,
              testing::AllOf(HasSubstr("the search is unfinished"), Not(HasSubstr("winner"))));
}

TEST_F(Tune, RecordsThatAreDamagedOrNewerAreRefused) {
  write_suite("knobs: {WAY: 0}");
  for (const auto& [text, fault] : {std::pair{R"({"format": 2, "records": []})", "newer"},
                                    {R"({"format": 1, "tun)", "damaged"},
                                    {R"({"format": 1, "results": []})", "no \"records\""}}) {
    const Ended ended = assay({"run", "s.yaml", "--tuned", scratch_.write("t.json", text)});
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.err, HasSubstr(fault));
  }
}

using Wrap = Tune;

TEST_F(Wrap, LaunchesEachCaseOnceOrAsOftenAsIterationsSays) {
  write_suite("knobs: {WAY: [0, 4]}");
  const auto launches = [&](const std::string& setting) {
    const Ended ended = assay({"run", "s.yaml", "--set", setting, "--wrap", "env 'TELL=a b'"});
    EXPECT_EQ(ended.status, 0) << ended.err;
    EXPECT_EQ(ended.out, "");
    return std::ranges::count(split(ended.err, '\n'), "launched");
  };
  EXPECT_EQ(launches("measure.strategy=precise"), 2);
  EXPECT_EQ(launches("measure={iterations: 50, rounds: auto}"), 100);
  EXPECT_EQ(assay({"run", "s.yaml", "--wrap", "no-such-profiler"}).status, 2);
  EXPECT_THAT(assay({"run", "s.yaml", "--wrap", "true"}).err,
              HasSubstr("the wrapper exited with status 0 while starting"));
}

TEST_F(Wrap, LetsGdbShowTheLineOfACrash) {
  write_suite("knobs: {WAY: 2}, flags: [-g, -O0]");
  const Ended ended =
      assay({"run", "s.yaml", "--wrap",
             "gdb -nx -batch -iex 'set debuginfod enabled off' -ex run -ex backtrace"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.err, HasSubstr("add.c:10"));
}

using OwnParts = Tune;

TEST_F(OwnParts, AreRepeatedByTheResolvedSuiteFromAnyFolder) {
  write_suite("knobs: {WAY: [0, 5]}, constraints: WAY < 5");
  const Value first = assay({"run", "s.yaml", "--format", "json"}).json();
  const Ended again =
      run_assay({"run", "-", "--format", "json"}, host::to_json(first["run"]["resolved_suite"]));
  EXPECT_THAT(standings(again), ElementsAre("mine[WAY=0] - ok 0"));
  EXPECT_EQ(again.json()["run"]["sources"], first["run"]["sources"]);
}

TEST_F(OwnParts, HaveTheirKnobsAndConstraintsCheckedBeforeAnythingRuns) {
  for (const auto& [keys, fault] :
       {std::pair{"knobs: {WAY: 0}, constraints: [WYA < 3]", R"(did you mean "WAY"?)"},
        {"knobs: {WAY: [yes, no]}", "write true or false"},
        {"knobs: {WAY: '1, 0'}", "put several in [ ]"},
        {"knobs: {WAY: 0}, constraints: [n % WAY == 0]", "divides by zero, with [WAY=0]"},
        {"knobs: {n: 4}", "is a parameter already"}}) {
    write_suite(keys);
    const Ended ended = assay({"validate", "s.yaml"});
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.err, testing::AllOf(HasSubstr("s.yaml:5:"), HasSubstr(fault)));
  }
}

TEST_F(OwnParts, ThatAreEditedBetweenRoundsGetNoTime) {
  scratch_.write("more.h", "");
  scratch_.write("add.c", R"(#include <stdio.h>
#include "more.h"
void add(const float* a, const float* b, float* c, long n) {
  FILE* header = fopen("more.h", "a");
  fputs("extern int edited;\n", header);
  fclose(header);
  for (long i = 0; i < n; ++i) c[i] = a[i] + b[i];
})");
  write_suite("knobs: {}");
  const Value result =
      assay({"run", "s.yaml", "--set", "measure.rounds=2", "--format", "json"}).result("mine");
  EXPECT_THAT(result["message"].text(), HasSubstr("edited before round 2"));
  EXPECT_TRUE(result["time_ns"].is_null());
}

TEST_F(OwnParts, PassAGemmWhoseSumStartsFromALargeAddend) {
  scratch_.write("gemm.c",
                 R"(void gemm(const float* a, const float* b, const float* c, float* d, long k) {
  for (int at = 0; at < 256; ++at) {
    float sum = 100 * c[at];
    for (long p = 0; p < k; ++p) sum += 0.001f * a[at / 16 * k + p] * b[p * 16 + at % 16];
    d[at] = sum < 0 ? 0 : sum;
  }
})");
  scratch_.write(
      "s.yaml",
      briefly(
          "benchmarks: [{workload: gemm, params: {m: 16, k: [1Ki, 16Ki], alpha: 0.001, beta: 100, "
          "activation: relu}, "
          "solutions: {name: mine, source: gemm.c, entry: gemm, args: [a, b, c, d, 'i64:k']}}]"));
  const Ended ended = assay({"run", "s.yaml"});
  EXPECT_EQ(ended.status, 0) << ended.err;
}

TEST_F(OwnParts, ThatAreWrongHaveTheirTensorsDumpedAtDebugLevel) {
  write_suite("knobs: {WAY: 4}");
  EXPECT_THAT(assay({"run", "s.yaml", "--log-level", "debug"}).err,
              HasSubstr("c from element 0: nan, "));
  EXPECT_THAT(assay({"run", "s.yaml", "--log-level", "verbose"}).err,
              Not(HasSubstr("from element")));
}

TEST(Tutorial, HasCommandsThatDoWhatItSays) {
  const Scratch scratch;
  for (const std::string& file : files_in(SOURCE_FOLDER "/examples/gemm", ""))
    scratch.write(name_in(file), read_file(file));
  int commands = 0;
  const std::string page = read_file(SOURCE_FOLDER "/docs/own-kernels.md");
  for (const std::string& line : split(page, '\n')) {
    if (!line.starts_with("$ assay ")) continue;
    const Ended ended =
        Program({{"sh", "-c", "PATH=\"$0:$PATH\"; " + line.substr(2), build_folder() + "/bin"},
                 "",
                 scratch.path()})
            .wait();
    const bool is_hasty =
        line.find("hasty") != std::string::npos && line.find("--wrap") == std::string::npos;
    EXPECT_EQ(ended.status, is_hasty ? 1 : 0) << line << ended.err;
    EXPECT_EQ(ended.out.find("past the end of d") != std::string::npos, is_hasty)
        << line << ended.out;
    ++commands;
  }
  EXPECT_EQ(commands, 5);
  for (const char* shown : {"naive.yaml", "naive.c"})
    EXPECT_THAT(page, HasSubstr(read_file(scratch.path(shown))));
}

}  // namespace
}  // namespace assay::test
