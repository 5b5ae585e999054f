// --against a git revision, and --bisect, on real repositories.
#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

/// Its suite has one kernel, whose loop comes from a header.
class Revision : public testing::Test {
 protected:
  static constexpr const char* quick = "for (int i = 0; i < n; ++i) c[i] = a[i] + b[i];";
  static constexpr const char* slow =
      "usleep(2000); for (int i = 0; i < n; ++i) c[i] = a[i] + b[i];";
  static constexpr const char* wrong = "for (int i = 1; i < n; ++i) c[i] = a[i] + b[i];";
  static constexpr const char* unbuildable = "this is no C";

  Revision() {
    scratch_.write("tmp/.keep", "");
    scratch_.write("my repo/bench/add.c",
                   "#include <unistd.h>\nvoid add(float* a, float* b, float* c, int n) {\n"
                   "#include \"loop.h\"\n}\n");
    write_suite("../src");
    shell("git init -q .");
  }

  void write_suite(const std::string& include) const {
    scratch_.write("my repo/bench/s.yaml",
                   briefly("sensors: false\n" +
                           sums("{name: add, source: add.c, entry: add, args: [a, b, c, 'i32:n'], "
                                "include: '" +
                                include + "'}")));
  }

  void write_loop(const std::string& loop) const { scratch_.write("my repo/src/loop.h", loop); }

  void commit(const std::string& tag, const std::string& loop) const {
    write_loop(loop + " // " + tag + "\n");
    ASSERT_EQ(shell("git add -A && git commit -qm " + tag + " && git tag " + tag).status, 0);
  }

  Ended run(const Words& command) const {
    return Program({command,
                    "",
                    scratch_.path("my repo"),
                    {"TMPDIR=" + scratch_.path("tmp"), "GIT_CONFIG_GLOBAL=/dev/null",
                     "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.org", "GIT_COMMITTER_NAME=a",
                     "GIT_COMMITTER_EMAIL=a@example.org", "LC_ALL=C"}})
        .wait();
  }
  Ended shell(const std::string& script) const { return run({"sh", "-c", script}); }

  /// The slow kernel takes thousands of times as long, and noise stays far below the threshold.
  static Words gate_command(const std::string& revision, const Words& flags) {
    Words arguments{"run", "bench/s.yaml", "--against", revision, "--threshold", "2000%"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return assay_command(arguments);
  }
  Ended gate(const std::string& revision, const Words& flags = {"--format", "json"}) const {
    return run(gate_command(revision, flags));
  }

  static std::string verdict_in(const Ended& ended) {
    return ended.json()["cases"].list().at(0)["verdict"].text();
  }

  Ended bisect(const std::string& bad, const std::string& good, const Words& flags = {}) const {
    shell("git bisect start " + bad + " " + good);
    Words command{"git", "bisect", "run"};
    for (const std::string& word : gate_command(good, flags)) command.push_back(word);
    command.emplace_back("--bisect");
    return run(command);
  }
  std::string blamed() const { return shell("git describe --tags refs/bisect/bad").out; }

  Scratch scratch_;
};

TEST_F(Revision, IsComparedWithTheWorkingTreeAndLeavesTheRepositoryAsItWas) {
  scratch_.write("my repo/.gitattributes", "src export-ignore\n");
  commit("first", quick);
  commit("second", wrong);
  write_loop(unbuildable);
  shell("git add -A && git config core.splitIndex true && git worktree add -q ../other first");
  write_loop(slow);
  const std::string state = "find . ../other -type f -printf '%p %T@ %s\\n' | sort";
  const std::string before = shell(state).out;

  const Ended ended = gate("HEAD~1");
  EXPECT_EQ(ended.status, 1) << ended.err;
  EXPECT_EQ(verdict_in(ended), "slower");
  EXPECT_THAT(host::to_json(ended.json()["notes"]), HasSubstr("(first)"));
  EXPECT_EQ(shell(state).out, before);
  EXPECT_EQ(shell("ls ../tmp").out, "");
}

TEST_F(Revision, HasItsSubmodulesAtTheirOldCommits) {
  write_loop(quick);
  shell(
      "cd src && git init -q . && git add -A && git commit -qm quick && cd .. && git add -A && "
      "git commit -qm first");
  write_loop(slow);
  shell("cd src && git commit -qam slow");
  EXPECT_EQ(verdict_in(gate("HEAD")), "slower");
}

TEST_F(Revision, FindsWhatLiesOutsideTheRepository) {
  scratch_.write("outside/loop.h", quick);
  write_suite("../../outside");
  commit("first", "");
  EXPECT_EQ(verdict_in(gate("HEAD")), "same");
  EXPECT_TRUE(is_file(scratch_.path("outside/loop.h")));
}

TEST_F(Revision, ThatDoesNotExistIsRefusedAndEndsABisection) {
  commit("first", quick);
  const Ended unknown = gate("HEAD~7");
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, HasSubstr("no folder \"HEAD~7\", and no such commit"));
  EXPECT_EQ(gate("HEAD:bench").status, 2);
  EXPECT_EQ(gate("frist", {"--bisect"}).status, 128);
  EXPECT_EQ(gate("first", {"--bisect", "--budgte", "1s"}).status, 128);
  EXPECT_EQ(gate("first", {"--bisect", "--budget", "soon"}).status, 128);
  EXPECT_THAT(gate("HEAD~1", {"--bisect"}).err, HasSubstr("moves with each step"));
  shell("rm -rf .git");
  EXPECT_THAT(gate("HEAD").err, HasSubstr("in no git repository"));
}

TEST_F(Revision, BisectBlamesTheSlowCommitAndNotAnEarlierBrokenOne) {
  commit("good", quick);
  commit("typo", unbuildable);
  commit("typo2", unbuildable);
  commit("typo3", unbuildable);
  commit("mistake", wrong);
  commit("mended", quick);
  commit("culprit", slow);
  commit("last", slow);
  const Ended ended = bisect("last", "good");
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(ended.out, HasSubstr("is the first bad commit"));
  EXPECT_THAT(ended.err, HasSubstr("this commit is skipped"));
  EXPECT_EQ(blamed(), "culprit\n");
}

TEST_F(Revision, BisectFindsAWrongAnswerWithASuiteThatIsInNoCommit) {
  scratch_.write("my repo/.git/info/exclude", "s.yaml\n");
  commit("good", quick);
  commit("typo", unbuildable);
  commit("typo2", unbuildable);
  commit("mended", quick);
  commit("culprit", wrong);
  commit("last", wrong);
  EXPECT_EQ(bisect("last", "good", {"--fail-on", "broken"}).status, 0);
  EXPECT_EQ(blamed(), "culprit\n");
}

TEST_F(Revision, BisectSkipsWhatCannotBeJudged) {
  commit("good", quick);
  commit("typo", unbuildable);
  EXPECT_EQ(gate("good", {"--bisect", "--fail-on", "slower"}).status, 125);
  write_loop(wrong);
  EXPECT_EQ(gate("good", {"--bisect"}).status, 125);
  write_loop(quick);
  EXPECT_EQ(gate("typo", {"--bisect"}).status, 125);
  scratch_.write("my repo/bench/s.yaml", "benchmarks: [");
  EXPECT_EQ(gate("good", {"--bisect"}).status, 125);
  shell("rm -r bench");
  EXPECT_EQ(gate("good", {"--bisect"}).status, 125);
}

}  // namespace
}  // namespace assay::test
