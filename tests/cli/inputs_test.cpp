// A run's input files: it notices an edit to one, and it harms and leaks none.
#include <csignal>

#include <sys/stat.h>

#include "common/hash.hpp"
#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

const std::string own_suite = R"(extends: base.yaml
workloads:
  - name: twice
    tensors: {x: {role: in, shape: [8]}, y: {role: out, shape: [8]}}
    reference: {source: ref.c, entry: ref, args: [x, y]}
benchmarks:
  - workload: twice
    solutions:
      - {name: mine, source: k.c, include: [inc], entry: k, args: [x, y], knobs: {WAY: [1, 2]}}
)";

class InputFiles : public testing::Test {
 protected:
  InputFiles() {
    scratch_.write("lab/base.yaml", briefly(""));
    scratch_.write("lab/s.yaml", own_suite);
    scratch_.write("lab/ref.c", R"(#include "ref.h"
void ref(const double* x, double* y) { for (int i = 0; i < 8; ++i) y[i] = TWO * x[i]; })");
    scratch_.write("lab/k.c", R"(#include <near.h>
void k(const float* x, float* y) { for (int i = 0; i < 8; ++i) y[i] = TWO * x[i]; })");
    scratch_.write("lab/ref.h", "#define TWO 2\n");
    scratch_.write("lab/inc/near.h", "#include \"../deep/far.h\"\n");
    scratch_.write("lab/deep/far.h", "#define NAME \"by_macro.h\"\n#include NAME\n");
    scratch_.write("lab/deep/by_macro.h", "#define TWO 2\n");
    scratch_.write("tmp/.keep", "");
  }

  Invocation invocation(const Words& arguments, Words environment = {}) const {
    environment.insert(environment.begin(), {"XDG_CACHE_HOME=" + scratch_.path("cache"),
                                             "TMPDIR=" + scratch_.path("tmp")});
    return {assay_command(arguments), "", path(""), environment};
  }
  Ended assay(const Words& arguments, const Words& environment = {}) const {
    return Program(invocation(arguments, environment)).wait();
  }
  /// "$@" in the script is assay with these arguments.
  Ended in_shell(const std::string& script, const Words& arguments) const {
    Invocation shell = invocation(arguments);
    shell.command.insert(shell.command.begin(), {"sh", "-c", script, "sh"});
    return Program(shell).wait();
  }

  std::string path(const std::string& name) const { return scratch_.path(folder_ + name); }
  std::string text(const std::string& name) const { return read_file(path(name)); }
  void write(const std::string& name, const std::string& text) const {
    scratch_.write(folder_ + name, text);
  }

  /// Returns the variable that names it.
  std::string compiler(const std::string& script) const {
    write("cc", "#!/bin/sh\n" + script);
    chmod(path("cc").c_str(), 0755);
    return "CC=" + path("cc");
  }

  Scratch scratch_;
  std::string folder_ = "lab/";
};

TEST_F(InputFiles, AnEditToAnyHeaderStopsAResumeAndIsNamed) {
  const Words resume{"run", "s.yaml", "--out", "out", "--resume"};
  ASSERT_EQ(assay(resume).status, 0);
  for (const char* file : {"k.c", "inc/near.h", "deep/far.h", "deep/by_macro.h", "ref.h"}) {
    const std::string before = text(file);
    write(file, before + "\n#include <stddef.h>\n");
    const Ended ended = assay(resume);
    EXPECT_EQ(ended.status, 2) << file;
    EXPECT_THAT(ended.err, HasSubstr(std::string(file) + " has been edited"));
    write(file, before);
  }
  write("unrelated.txt", "");
  EXPECT_EQ(assay(resume).status, 0);
  write("inc/by_macro.h", "");
  EXPECT_EQ(assay(resume).status, 2);
}

TEST_F(InputFiles, TunedKnobsAreSaidToBeStaleAfterAnyChangeToTheirCodeAlone) {
  ASSERT_EQ(assay({"tune", "s.yaml", "--out", "tuned"}).status, 0);
  const auto is_stale = [&] {
    const Ended ended = assay({"run", "s.yaml", "--tuned", "tuned", "--dry-run"});
    EXPECT_EQ(split(ended.out, '\n').size(), 1) << ended.err;
    return ended.err.find("has changed since it was tuned") != std::string::npos;
  };
  ASSERT_EQ(rename(path("").c_str(), scratch_.path("moved").c_str()), 0);
  folder_ = "moved/";
  write("s.yaml", "# A comment\n" + own_suite);
  write("ref.c", text("ref.c") + "\n");
  EXPECT_FALSE(is_stale());

  std::string flagged = own_suite;
  write("s.yaml", flagged.insert(flagged.find("entry: k"), "flags: [-O0], "));
  EXPECT_TRUE(is_stale());
  write("s.yaml", own_suite);
  for (const char* file : {"k.c", "deep/far.h"}) {
    const std::string before = text(file);
    write(file, before + "\n");
    EXPECT_TRUE(is_stale()) << file;
    write(file, before);
  }
  write("k.c", text("k.c") + "\n");
  EXPECT_THAT(assay({"run", "s.yaml", "--tuned", "tuned", "--format", "json"})
                  .result("mine")["warnings"]
                  .list(),
              testing::Contains(testing::Property(&Value::text, HasSubstr("since it was tuned"))));

  in_shell("cp -r . ../old", {});
  const Ended gate =
      in_shell(R"("$@" < s.yaml)", {"run", "-", "--tuned", "tuned", "--against", "../old",
                                    "--budget", "10ms", "--format", "json"});
  EXPECT_THAT(gate.out, testing::AllOf(HasSubstr("since it was tuned"),
                                       HasSubstr("the old side has no suite of its own")));
}

TEST_F(InputFiles, TunedKnobsOfAPluginAreStaleOnceItIsRebuilt) {
  write("toy.yaml", briefly(ticks("solutions: fast")));
  const auto with_build = [&](const char* trailer, Words arguments) {
    write("own/toy.so", read_file(hostile_plugins() + "/toy.so") + trailer);
    arguments.insert(arguments.end(), {"toy.yaml", "--plugin-path", "own"});
    return assay(arguments).err;
  };
  with_build("a", {"tune", "--out", "tuned"});
  const Words run{"run", "--tuned", "tuned", "--dry-run"};
  EXPECT_THAT(with_build("a", run), Not(HasSubstr("tuned")));
  EXPECT_THAT(with_build("b", run), HasSubstr("has changed since it was tuned"));
}

TEST_F(InputFiles, NoReportReplacesOneOrTheRecordOfAnotherRun) {
  write("toy.yaml", briefly(ticks("solutions: fast")));
  write("own/toy.so", read_file(hostile_plugins() + "/toy.so"));
  ASSERT_EQ(assay({"tune", "toy.yaml", "--plugin-path", "own", "--out", "other"}).status, 0);
  write("renamed.log", text("other/journal.jsonl"));
  write("edited.json", R"({"records": [], "format": 1})");
  write("night/roster.json", R"({"format": 1, "run": {}, "nodes": []})");
  write("p.toml", "name = 'p'\n");
  ASSERT_EQ(symlink("k.c", path("link").c_str()), 0);
  ASSERT_EQ(symlink("other/results.json", path("results_link").c_str()), 0);
  const auto expect_kept = [&](Words command, const std::string& file) {
    const std::string before = text(file);
    command.insert(command.end(), {"--format", "json:" + file});
    const Ended ended = assay(command);
    EXPECT_EQ(ended.status, 2) << join(command, " ");
    EXPECT_THAT(ended.err, HasSubstr("give the report another path"));
    EXPECT_EQ(text(file), before);
  };
  for (const char* file :
       {"s.yaml", "base.yaml", "k.c", "link", "inc/../ref.c", "deep/far.h", "ref.h", "own/toy.so",
        "edited.json", "other/journal.jsonl", "other/tuned.json", "other/results.json",
        "results_link", "renamed.log", "night/roster.json"})
    expect_kept({"run", "s.yaml", "--plugin-path", "own", "--tuned", "edited.json"}, file);
  expect_kept({"tune", "s.yaml"}, "k.c");
  expect_kept({"load", "--profile", "p.toml"}, "p.toml");
  expect_kept({"report", "other/results.json"}, "renamed.log");
  expect_kept({"compare", "other", "other"}, "renamed.log");
  EXPECT_EQ(in_shell(R"("$@" < s.yaml)", {"run", "-", "--format", "csv:s.yaml"}).status, 2);
  EXPECT_EQ(assay({"tune", "s.yaml", "--out", "new", "--format", "csv:new/tuned.json"}).status, 2);

  for (int again = 0; again < 2; ++again)
    EXPECT_EQ(assay({"report", "other", "--format", "json:report.json"}).status, 0);
}

TEST_F(InputFiles, ASavedRunsResultsAreWrittenAgainOnlyFromItsOwnJournal) {
  for (const char* folder : {"a", "b"})
    ASSERT_EQ(assay({"run", "s.yaml", "--out", folder}).status, 0);
  const std::string saved = text("a/results.json");
  for (Words command : {Words{"report", "b"},
                        {"report", "a", "b"},
                        {"compare", "a", "a"},
                        {"run", "s.yaml", "--out", "c"}}) {
    command.insert(command.end(), {"--format", "json:a/results.json"});
    const Ended ended = assay(command);
    EXPECT_EQ(ended.status, 2) << join(command, " ");
    EXPECT_THAT(ended.err, HasSubstr("holds the results of a saved run"));
  }
  EXPECT_EQ(assay({"report", "a", "--format", "csv:a/results.json"}).status, 2);
  EXPECT_EQ(text("a/results.json"), saved);

  write("a/results.json", "damaged");
  EXPECT_EQ(assay({"report", "a", "--format", "json:a/results.json"}).status, 0);
  EXPECT_EQ(text("a/results.json"), saved);
  for (int again = 0; again < 2; ++again)
    EXPECT_EQ(assay({"report", "a", "--format", "json:results.json"}).status, 0);
  // With no journal beside it, it may be the only copy.
  EXPECT_EQ(assay({"report", "b", "--format", "csv:results.json"}).status, 2);
  EXPECT_EQ(assay({"compare", "a", "b", "--format", "json:results.json"}).status, 2);
  EXPECT_EQ(text("results.json"), saved);
}

TEST_F(InputFiles, ASearchLeavesALoneTuningRecordAlone) {
  write("out/tuned.json", "mine");
  EXPECT_THAT(assay({"tune", "s.yaml", "--out", "out"}).err, HasSubstr("is there already"));
  EXPECT_EQ(assay({"tune", "s.yaml", "--out", "out", "--resume"}).status, 2);
  write("out/journal.jsonl", "");
  EXPECT_EQ(assay({"tune", "s.yaml", "--out", "out", "--resume"}).status, 2);
  EXPECT_EQ(text("out/tuned.json"), "mine");
}

TEST_F(InputFiles, AFileThatIsReplacedKeepsItsMode) {
  for (const mode_t mode : {0600U, 0640U, 0666U}) {
    write("report", "old");
    chmod(path("report").c_str(), mode);
    host::write_file_atomically(path("report"), "new");
    struct stat about {};
    stat(path("report").c_str(), &about);
    EXPECT_EQ(about.st_mode & 0777, mode);
    EXPECT_EQ(text("report"), "new");
  }
}

TEST_F(InputFiles, NothingOfTheCompilersVariableIsInAnAnonymizedReport) {
  const Words variables{
      "CC=cc -DKEY=hunter2",      "CC=cc --key=hunter2", "CC=cc -include hunter2.h",
      "CC=absent hunter2",        "CC=cc hunter2",       "CC=cc -Wl,--as-needed,-lhunter2",
      "CC=env TOKEN=x hunter2-cc"};
  for (const std::string& variable : variables) {
    const std::string out = hash_text(variable);
    assay({"run", "s.yaml", "--filter", "*WAY=1*", "--out", out}, {variable});
    EXPECT_THAT(text(out + "/journal.jsonl"), HasSubstr("hunter2"));
    const Ended ended = assay({"report", out, "--anonymize", "--format", "json", "--format", "html",
                               "--format", "junit"});
    EXPECT_THAT(ended.out, testing::AllOf(HasSubstr("mine"), Not(HasSubstr("hunter2"))))
        << variable;
  }
}

TEST_F(InputFiles, ACompileThatIsCutShortLeavesNoFolder) {
  const std::string hanging = compiler("touch \"$TMPDIR/part.o\" started\nexec sleep 600\n");
  const auto is_clean = [&] { return files_in(scratch_.path("tmp"), "").size() == 1; };
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    unlink(path("started").c_str());
    Program program(invocation({"run", "s.yaml"}, {hanging}));
    ASSERT_TRUE(eventually([&] { return exists(path("started")); }));
    EXPECT_FALSE(is_clean());
    kill(program.id(), signal);
    EXPECT_EQ(program.wait().status, 128 + signal);
    EXPECT_TRUE(eventually(is_clean)) << signal;
  }
}

TEST_F(InputFiles, TheCacheKeepsWithinItsSizeAndKeepsWhatIsInUse) {
  const auto has_compiled = [&](int way) {
    const std::string knobs = "WAY: " + std::to_string(way);
    std::string suite = own_suite;
    write("s.yaml", suite.replace(suite.find("WAY: [1, 2]"), 11, knobs));
    const Ended ended =
        assay({"run", "s.yaml", "--log-level", "verbose"}, {"ASSAY_CACHE_SIZE=100KiB"});
    EXPECT_EQ(ended.status, 0) << ended.err;
    uint64_t bytes = 0;
    for (const std::string& file : files_in(scratch_.path("cache/assay/compiled"), ""))
      bytes += read_file(file).size();
    EXPECT_LE(bytes, 100 << 10);
    return ended.err.find("compiling") != std::string::npos;
  };
  // Equal libraries share one file, so each must hold its knob.
  write("k.c", read_file(path("k.c")) + "\nconst int way = WAY;\n");
  scratch_.write("cache/assay/compiled/from before", std::string(1 << 20, '.'));
  EXPECT_TRUE(has_compiled(0));
  for (int way = 1; way < 6; ++way) {
    EXPECT_TRUE(has_compiled(way));
    EXPECT_FALSE(has_compiled(0));
  }
  EXPECT_TRUE(has_compiled(1));
}

TEST_F(InputFiles, ALimitOfTheShellIsNamedAndNoPluginIsBlamed) {
  for (const Words& arguments : std::vector<Words>{{"run", "--workload", "vector_add"},
                                                   {"validate", "quick"},
                                                   {"list", "workloads"},
                                                   {"load"}}) {
    for (const auto& [limit, name] : {std::pair{"-f 100", "ulimit -f"}, {"-n 8", "ulimit -n"}}) {
      const Ended ended = in_shell(std::string("ulimit ") + limit + R"(; exec "$@")", arguments);
      EXPECT_EQ(ended.status, 1) << ended.err;
      EXPECT_THAT(ended.err, testing::AllOf(HasSubstr(name), Not(HasSubstr("not used"))));
    }
  }
}

TEST_F(InputFiles, ASignalWhilePluginsAreReadEndsEachCommandCleanly) {
  for (Words arguments : std::vector<Words>{{"load"}, {"run", "s.yaml"}, {"tune", "s.yaml"}}) {
    arguments.insert(arguments.end(),
                     {"--plugin-path", hostile_plugins("hanging"), "--log-level", "debug"});
    Program program(invocation(arguments));
    ASSERT_TRUE(
        eventually([&] { return program.err_so_far().find("loading") != std::string::npos; }));
    kill(program.id(), SIGINT);
    const Ended ended = program.wait();
    EXPECT_EQ(ended.status, 128 + SIGINT) << ended.err;
  }
}

TEST(DryRun, FailsIfTheRunIsKnownToFailAndStillListsItsCases) {
  const std::string suite = ticks("solutions: fast");
  for (const char* command : {"run", "tune"}) {
    const auto dry_run = [&](const std::string& text) {
      const Ended ended =
          run_assay({command, "-", "--plugin-path", hostile_plugins(), "--dry-run"}, text);
      EXPECT_THAT(ended.out, HasSubstr("tick["));
      return ended.status;
    };
    EXPECT_EQ(dry_run(suite + "require: {toy: {count: 2}}"), 0);
    EXPECT_EQ(dry_run(suite + "require: {toy: {count: 8}}"), 1);
    EXPECT_EQ(dry_run(ticks("solutions: fast, devices: [0, 9]")), 0);
    EXPECT_EQ(dry_run(ticks("solutions: fast, devices: [0, 9], skip_unavailable: false")), 1);
    EXPECT_EQ(dry_run(ticks("solutions: fast, devices: 9")), 1);
  }
}

}  // namespace
}  // namespace assay::test
