// A run goes on from its journal, whatever ended it.
#include <csignal>
#include <map>

#include <sys/prctl.h>
#include <sys/wait.h>

#include "common/hash.hpp"
#include "host/measure/chance.hpp"
#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

class Resume : public testing::Test {
 protected:
  Invocation run(const std::string& suite, Words flags = {}, const Words& environment = {}) const {
    flags.insert(flags.end(), {"--out", scratch_.path("out"), "--resume", "--format", "json"});
    return {assay_command(run_arguments(flags)), briefly(suite), "", environment};
  }

  std::string journal() const {
    return try_read_file(scratch_.path("out/journal.jsonl")).value_or("");
  }

  /// By id.
  std::map<std::string, int> rounds_in_journal() const {
    std::map<std::string, int> rounds;
    const std::string text = journal();
    for (const std::string& line : split(text.substr(0, text.rfind('\n') + 1), '\n')) {
      if (line.find('\0') != std::string::npos) continue;
      if (const Value about = host::from_json(line)["case"]; !about.is_null())
        ++rounds[about["id"].text()];
    }
    return rounds;
  }

  Scratch scratch_;
};

const std::string mixed =
    "backends: [cpu, metal]\n" + sums("segfaults, honest, tuned", "measure: {rounds: 3}");

TEST_F(Resume, FromEveryPointOfItsJournalMeasuresWhatIsLeftAndNothingAgain) {
  ASSERT_EQ(Program(run(mixed)).wait().status, 1);
  const std::string whole = journal();
  const auto rounds = rounds_in_journal();
  for (size_t end = 0; end != std::string::npos; end = whole.find('\n', end + 1)) {
    const size_t kept = end == 0 ? 0 : end + 1;
    scratch_.write("out/journal.jsonl", whole.substr(0, kept + 20));
    unlink(scratch_.path("out/results.json").c_str());  // A run that is killed writes none.
    const Ended ended = Program(run(mixed)).wait();
    EXPECT_EQ(ended.json()["run"]["complete"], true) << ended.err;
    EXPECT_EQ(ended.result("honest")["round_medians_ns"].list().size(), 3U);
    EXPECT_TRUE(journal().starts_with(whole.substr(0, kept)));
    EXPECT_EQ(rounds_in_journal(), rounds);
  }
  EXPECT_EQ(journal(), whole);
}

TEST_F(Resume, AfterAPowerCutFillsInTheLinesThatNeverReachedTheDisk) {
  Program(run(mixed)).wait();
  const auto rounds = rounds_in_journal();
  std::string holed = journal();
  holed.replace(holed.rfind("cpu:0/honest"), 512, 512, '\0');
  scratch_.write("out/journal.jsonl", holed + std::string(4096, '\0'));
  EXPECT_EQ(
      run_assay({"report", scratch_.path("out"), "--format", "json"}).json()["run"]["complete"],
      false);

  const Value resumed = Program(run(mixed)).wait().json()["run"];
  EXPECT_EQ(resumed["complete"], true);
  EXPECT_EQ(resumed["resumed"].list().size(), 1U);
  EXPECT_EQ(rounds_in_journal(), rounds);
}

TEST_F(Resume, RefusesAChangeAndNamesIt) {
  const std::string suite = ticks("solutions: [fast, slow]");
  Program(run(suite, {}, {"TOY_NODE=a"})).wait();
  const std::string before = journal();
  const auto refusal = [&](const Invocation& invocation) {
    const Ended ended = Program(invocation).wait();
    EXPECT_EQ(ended.status, 2);
    EXPECT_EQ(journal(), before);
    return ended.err;
  };
  EXPECT_THAT(refusal(run(suite, {"--set", "seed=2"}, {"TOY_NODE=a"})),
              HasSubstr("resolved_suite.benchmarks[0].seed was 1, and is now 2"));
  EXPECT_THAT(refusal(run(suite, {}, {"TOY_NODE=b"})),
              HasSubstr(R"(devices[toy:0].uuid was "a-0", and is now "b-0")"));
  EXPECT_THAT(refusal(run(suite, {}, {"TOY_NODE=a", "SLURMD_NODENAME=n2"})),
              HasSubstr("machine.name was"));
  EXPECT_THAT(refusal(run(suite, {"--parallel"}, {"TOY_NODE=a"})),
              HasSubstr("parallel was absent"));
  EXPECT_THAT(refusal(run(suite, {"--solution", "fast"}, {"TOY_NODE=a"})),
              HasSubstr("selection was absent"));
}

TEST_F(Resume, RefusesAPluginThatWasRebuiltUnderTheSameVersion) {
  const auto run_with = [&](const char* trailer) {
    scratch_.write("own/toy.so", read_file(hostile_plugins() + "/toy.so") + trailer);
    return run_assay({"run", "-", "--plugin-path", scratch_.path("own"), "--out",
                      scratch_.path("out"), "--resume"},
                     briefly(ticks("solutions: fast")));
  };
  ASSERT_EQ(run_with("a").status, 0);
  EXPECT_EQ(run_with("a").status, 0);
  const Ended rebuilt = run_with("b");
  EXPECT_EQ(rebuilt.status, 2);
  EXPECT_THAT(rebuilt.err, HasSubstr("toy.so].hash was"));
}

TEST_F(Resume, ChecksTheFilesOfARunThatHasTheHashesOfTheFirstRelease) {
  const std::string code =
      "void add(const float* a, const float* b, float* c, int n) { while (n--) c[n] = a[n] + b[n]; "
      "}";
  const std::string suite = sums("{name: mine, entry: add, args: [a, b, c, 'i32:n'], source: " +
                                     scratch_.write("add.c", code) + "}",
                                 "measure: {rounds: 2}");
  const Value header = Program(run(suite)).wait().json()["run"];
  ASSERT_EQ(header["sources"].list().size(), 1U);
  const Words lines = split(journal(), '\n');
  std::string old = lines.at(0) + "\n" + lines.at(1) + "\n";
  for (const char* list : {"sources", "plugins"}) {
    for (const Value& each : header[list].list()) {
      const std::string& hash = each["hash"].text();
      old.replace(old.find(hash), hash.size(), fnv1a_text(read_file(each["file"].text())));
    }
  }
  scratch_.write("out/journal.jsonl", old);

  scratch_.write("add.c", code + "\n");
  EXPECT_THAT(Program(run(suite)).wait().err, HasSubstr("add.c has been edited"));
  scratch_.write("add.c", code);
  const Ended ended = Program(run(suite)).wait();
  ASSERT_EQ(ended.status, 0) << ended.err;
  EXPECT_EQ(ended.result("mine")["round_medians_ns"].list().size(), 2U);
  EXPECT_TRUE(journal().starts_with(old));
}

/// Whatever a run leaves behind becomes this process's child.
bool has_no_child_left() {
  return eventually([] {
    pid_t ended = 0;
    while ((ended = waitpid(-1, nullptr, WNOHANG)) > 0) {
    }
    return ended < 0;
  });
}

TEST_F(Resume, AfterKillsAt200RandomMomentsIsCompleteWithNoCaseTwiceAndNoProcessLeft) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const std::string suite =
      "benchmarks: [{workload: vector_add, params: {n: {from: 1, to: 40, step: 1}}, solutions: "
      "[honest, leaves_a_child]}]";
  const Invocation invocation = run(suite, {"--log-level", "verbose"});
  const auto whole_us = static_cast<uint64_t>(Program(invocation).wait().took.count() / 1000);
  const auto all = rounds_in_journal();
  ASSERT_EQ(all.size(), 80U);

  host::Chance chance(1);
  for (int kills = 0; kills < 200;) {
    std::remove(scratch_.path("out/journal.jsonl").c_str());
    std::remove(scratch_.path("out/results.json").c_str());
    for (int again = 0; again < 5 && journal().find(R"("record":"end")") == std::string::npos;
         ++again) {
      Program victim(invocation);
      usleep(static_cast<useconds_t>(chance.below(whole_us * 3 / 4)));
      kill(victim.id(), SIGKILL);
      const Ended ended = victim.wait();
      kills += ended.status == 128 + SIGKILL ? 1 : 0;
      ASSERT_TRUE(has_no_child_left());
      const auto kept = rounds_in_journal();
      for (const std::string& line : split(ended.err, '\n')) {
        if (!line.starts_with("vector_add")) continue;
        ASSERT_TRUE(kept.contains(line.substr(0, line.find(": "))))
            << "it was told of, and is lost: " << line;
      }
    }
    const Ended last = Program(invocation).wait();
    ASSERT_EQ(last.status, 0) << last.err;
    ASSERT_EQ(rounds_in_journal(), all);
  }
}

}  // namespace
}  // namespace assay::test
