#include <unistd.h>

#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

using testing::UnorderedElementsAre;

/// Such as "toy:0/fast slower".
Words verdicts_of(const Ended& ended) {
  Words lines;
  const Value document = ended.json();
  for (const Value& each : document["cases"].list()) {
    const std::string& id = each["id"].text();
    lines.push_back(id.substr(id.find('/') + 1) + " " + each["verdict"].text());
  }
  return lines;
}

class Compare : public testing::Test {
 protected:
  std::string saved(const std::string& suite, const std::string& rounds = "3") {
    std::string folder = scratch_.path(std::to_string(++runs_));
    run_suite(suite, {"--out", folder, "--set", "measure.rounds=" + rounds});
    return folder;
  }

  static Ended compare(const std::string& before, const std::string& after,
                       const Words& flags = {}) {
    Words arguments{"compare", before, after, "--format", "json"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return run_assay(arguments);
  }

  Scratch scratch_;
  int runs_ = 0;
};

TEST_F(Compare, GivesEachCaseAVerdictAndFailsOnThoseThatAreNamed) {
  const std::string before =
      saved(ticks("solutions: [fast, {name: slow, knobs: {delay: 3}}, waiting]"));
  const std::string after = saved(
      ticks("solutions: [{name: fast, knobs: {delay: 3}}, {name: slow, knobs: {delay: [1, 3]}}]"));
  const Ended ended = compare(before, after);
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(verdicts_of(ended),
              ElementsAre("toy:0/fast[delay=3] slower", "toy:0/waiting missing",
                          "toy:0/slow[delay=1] new", "toy:0/slow[delay=3] same"));
  const Value first = ended.json()["cases"].list().at(0);
  EXPECT_NEAR(first["ratio"].real(), 3, 1e-12);
  EXPECT_EQ(first["old_id"], "tick[n=500]/toy:0/fast");
  EXPECT_THAT(ended.out, HasSubstr("cannot see drift"));
  EXPECT_THAT(ended.err, HasSubstr("0 unsure"));
  EXPECT_EQ(compare(before, after, {"--fail-on", "broken,unsure"}).status, 0);
  EXPECT_EQ(compare(before, after, {"--fail-on", "slower", "--threshold", "250%"}).status, 0);
  EXPECT_EQ(compare(before, before).status, 0);
  for (const Words& flags : {Words{"--threshold", "5"}, Words{"--fail-on", "slow"},
                             Words{"--match", "name"}, Words{"--format", "gbench"}}) {
    EXPECT_EQ(compare(before, after, flags).status, 2) << flags.back();
  }
}

TEST_F(Compare, NeverPassesWhenNothingCouldBeCompared) {
  const Ended ended =
      compare(saved(sums("one_off")), saved(sums("honest, one_off")), {"--fail-on", "none"});
  EXPECT_THAT(verdicts_of(ended), UnorderedElementsAre("cpu:0/honest new", "cpu:0/one_off broken"));
  EXPECT_EQ(ended.status, 1);
}

TEST_F(Compare, ThatCannotTellPassesInNoFormat) {
  const std::string run = saved(ticks("solutions: [fast, slow]"), "1");
  for (const auto& [format, said] : {std::pair{"table", "Inconclusive: 2 unsure."},
                                     {"markdown", "## Inconclusive: 2 unsure."},
                                     {"json", R"("outcome": "inconclusive")"},
                                     {"junit", R"(<error type="inconclusive")"}}) {
    const Ended ended = run_assay({"compare", run, run, "--format", format});
    EXPECT_EQ(ended.status, 3) << format;
    EXPECT_THAT(ended.out, testing::AllOf(HasSubstr(said), Not(HasSubstr("Passed"))));
    EXPECT_THAT(ended.err, HasSubstr("is inconclusive"));
  }
  EXPECT_EQ(compare(run, run).json()["passed"], false);
  EXPECT_EQ(compare(run, run, {"--fail-on", "slower"}).status, 3);
  EXPECT_EQ(compare(run, run, {"--fail-on", "unsure"}).status, 1);
  EXPECT_EQ(compare(run, run, {"--fail-on", "none"}).status, 0);
}

TEST_F(Compare, IsInconclusiveWhileAnyCaseMayFail) {
  const auto file = [&](const std::string& steady, double centre, double spread) {
    Words rows;
    for (const double step : {-1, 0, 1, -1, 0, 1}) {
      const std::string start = R"({"repetitions": 6, "real_time": )";
      if (!steady.empty()) rows.push_back(start + steady + R"(, "name": "steady"})");
      rows.push_back(start + std::to_string(centre + step * spread) + R"(, "name": "noisy"})");
    }
    return scratch_.write(std::to_string(++runs_), R"({"benchmarks": [)" + join(rows) + "]}");
  };
  const std::string before = file("10", 100, 0);
  const Ended doubtful = compare(before, file("10", 104, 3));
  EXPECT_THAT(verdicts_of(doubtful), ElementsAre("noisy unsure", "steady same"));
  EXPECT_EQ(doubtful.json()["cases"].list().at(0)["may_fail"], true);
  EXPECT_EQ(doubtful.status, 3);
  EXPECT_EQ(compare(before, file("20", 104, 3)).status, 1);

  // It is the same or faster, and surely not slower.
  const std::string quicker = file("10", 97, 3);
  EXPECT_THAT(verdicts_of(compare(before, quicker)), ElementsAre("steady same", "noisy unsure"));
  EXPECT_EQ(compare(before, quicker).status, 0);
  EXPECT_EQ(compare(before, quicker, {"--fail-on", "faster"}).status, 3);
  EXPECT_EQ(compare(file("", 100, 0), file("", 97, 3)).status, 3);
}

TEST_F(Compare, ByProblemPairsTheWinnersAcrossDevices) {
  const Ended ended =
      compare(saved(ticks("devices: 1, solutions: slow")),
              saved(ticks("devices: all, solutions: [slow, fast]")), {"--match", "problem"});
  EXPECT_THAT(verdicts_of(ended), ElementsAre("toy:0/fast faster"));
  EXPECT_NEAR(ended.json()["cases"].list().at(0)["ratio"].real(), 0.25, 1e-12);
}

TEST_F(Compare, WarnsOfAnotherMachineOrMethodAndOfSingleRounds) {
  const std::string other = scratch_.path("other");
  Program({assay_command(run_arguments({"--out", other})),
           briefly(ticks("solutions: fast, measure: {timer: rough}")),
           "",
           {"SLURMD_NODENAME=elsewhere"}})
      .wait();
  const Ended ended = compare(saved(ticks("solutions: fast")), other);
  EXPECT_THAT(verdicts_of(ended), ElementsAre("toy:0/fast unsure"));
  EXPECT_EQ(ended.status, 3);
  for (const char* said : {"the machine differs", "timer differs: exact before, and rough now",
                           "With one round on a side"})
    EXPECT_THAT(ended.out, HasSubstr(said));
}

TEST_F(Compare, ReadsGoogleBenchmarksRepetitionsAsRounds) {
  const auto file = [&](const std::string& name, const std::string& unit, const Words& times,
                        const std::string& more) {
    std::string text = "{\n  \"context\": {\"host_name\": \"h\"},\n  \"benchmarks\": [\n";
    for (const std::string& time : times) {
      text.append(R"({"name": "BM/8", "run_name": "BM/8", "run_type": "iteration", "real_time": )")
          .append(time)
          .append(R"(, "time_unit": ")")
          .append(unit)
          .append("\"},\n");
    }
    text +=
        R"({"name": "BM/8_cv", "run_name": "BM/8", "run_type": "aggregate", "aggregate_name": "cv",)";
    return scratch_.write(
        name,
        text + "\n  \"real_time\": NaN\n},\n{\"name\": \"Other\", \"real_time\": 5" + more + "}]}");
  };
  const Ended ended = compare(file("old.json", "ns", {"1000", "1001", "999"}, ""),
                              file("new.json", "us", {"1.2", "1.201", "1.199"},
                                   R"(, "error_occurred": true, "error_message": "no input")"));
  const Value cases = ended.json()["cases"];
  ASSERT_EQ(cases.list().size(), 2U);
  EXPECT_EQ(cases.list()[1]["verdict"], "slower");
  EXPECT_NEAR(cases.list()[1]["ratio"].real(), 1.2, 1e-6);
  EXPECT_EQ(cases.list()[1]["new_rounds"], 3);
  EXPECT_EQ(cases.list()[0]["message"], "failed: no input");
}

TEST_F(Compare, TakesResultsThatAScriptHasSortedAndThinned) {
  const std::string run =
      saved(ticks("solutions: [slow, fast], params: {n: [8, 9]}, measure: {cache: warm}"));
  const Ended thinned = Program({{"jq",
                                  ".results |= (sort_by(.solution) | reverse | map(del(.problem, "
                                  ".settings, .samples_ns, .round_batches, .winner)))",
                                  run + "/results.json"}})
                            .wait();
  const std::string file = scratch_.write("thinned.json", thinned.out);
  EXPECT_THAT(verdicts_of(compare(run, file, {"--match", "problem"})),
              testing::Each("toy:0/fast@cache=warm same"));
  EXPECT_EQ(verdicts_of(compare(run, file, {"--match", "problem"})).size(), 2U);
  EXPECT_EQ(run_assay({"report", file}).status, 0);
}

/// Two checkouts, each with a folder of suites and one of plugins.
class Against : public testing::Test {
 protected:
  Against() {
    scratch_.write("old/suites/.keep", "");
    scratch_.write("new/build/toy.so", read_file(hostile_plugins() + "/toy.so"));
  }

  void build_old_plugin(const char* kind) const {
    scratch_.write("old/build/toy.so", read_file(hostile_plugins(kind) + "/toy.so"));
  }

  Ended gate(const std::string& suite, const Words& flags = {}) const {
    scratch_.write("new/suites/s.yaml", briefly(suite));
    Words arguments{"run",       "suites/s.yaml", "--plugin-path", "build",
                    "--against", "../old/suites", "--format",      "json"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return Program({assay_command(arguments), "", scratch_.path("new")}).wait();
  }

  Scratch scratch_;
};

TEST_F(Against, CatchesAPluginThatHasSlowedAndSavesBothSides) {
  build_old_plugin("quicker");
  const Ended ended = gate(ticks("solutions: [fast, slow]"), {"--out", "out"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(verdicts_of(ended), ElementsAre("toy:0/fast slower", "toy:0/slow slower"));
  const Value first = ended.json()["cases"].list().at(0);
  EXPECT_EQ(first["ratio"], 1.25);
  EXPECT_EQ(first["old_rounds"], 12);
  EXPECT_EQ(ended.json()["method"], "alternating");
  const Ended old_side = run_assay({"report", scratch_.path("new/out/old"), "--format", "json"});
  EXPECT_EQ(old_side.result("fast")["time_ns"]["median"], 800.0);
  EXPECT_EQ(gate(ticks("solutions: fast"), {"--threshold", "30%"}).status, 0);
}

TEST_F(Against, PassesTheSamePluginAndIsUnsureWhenTheBudgetEnds) {
  build_old_plugin("plugins");
  EXPECT_THAT(verdicts_of(gate(ticks("solutions: fast"))), ElementsAre("toy:0/fast same"));
  const Ended hurried = gate(ticks("solutions: fast"), {"--budget", "1us"});
  EXPECT_THAT(verdicts_of(hurried), ElementsAre("toy:0/fast unsure"));
  EXPECT_EQ(hurried.status, 3);
}

TEST_F(Against, GivesEachSideItsOwnKeys) {
  for (const std::string side : {"old", "new"}) {
    scratch_.write(side + "/suites/add.c",
                   "void add(float* a, float* b, float* c, int n) { for (int i = START; i < n; "
                   "++i) c[i] = a[i] + b[i]; }\n");
  }
  const auto suite = [](const std::string& keys) {
    return sums("{name: add, source: add.c, entry: add, args: [a, b, c, 'i32:n'], " + keys + "}");
  };
  scratch_.write("old/suites/s.yaml", suite("flags: -DSTART=0"));
  const Ended ended = gate(suite("flags: -DSTART=1"));
  EXPECT_THAT(verdicts_of(ended), ElementsAre("cpu:0/add broken"));
  EXPECT_TRUE(ended.json()["cases"].list().at(0)["old_ns"].is_number());
}

TEST_F(Against, RunsEachSidesOwnSolutionsOnTheNewSidesProblems) {
  const auto entry = [](const std::string& sizes, const std::string& solutions) {
    return "- {workload: tick, params: {n: [" + sizes + "]}, solutions: [" + solutions + "]}\n";
  };
  const auto fast = [](const std::string& delay) {
    return "{name: fast, knobs: {delay: " + delay + "}}";
  };
  // Such as "[n=8]/toy:0/fast[delay=3] slower". One pair is enough for a factor of 3.
  const auto found = [&](const std::string& before, const std::string& after) {
    const std::string top = "backends: toy\ndevices: 0\nbenchmarks:\n";
    scratch_.write("old/suites/s.yaml", top + before);
    const Value document = gate(top + after, {"--budget", "1us"}).json();
    EXPECT_THAT(host::to_json(document["warnings"]), Not(HasSubstr("s.yaml")));
    Words lines;
    for (const Value& each : document["cases"].list()) {
      const std::string& id = each["id"].text();
      lines.push_back(id.substr(4, id.find('/') - 4) + id.substr(id.rfind('/')) + " " +
                      each["verdict"].text());
    }
    return lines;
  };
  // Only the suites differ: the plugin is one file.
  EXPECT_THAT(found(entry("8, 9", fast("1")), entry("9, 10", fast("3"))),
              UnorderedElementsAre("[n=9]/fast[delay=3] slower", "[n=10]/fast[delay=3] slower"));
  EXPECT_THAT(found(entry("8", fast("1")) + entry("1Ki", fast("3")), entry("1024, 8", fast("3"))),
              UnorderedElementsAre("[n=8]/fast[delay=3] slower", "[n=1024]/fast[delay=3] unsure"));
  EXPECT_THAT(found(entry("8", fast("1") + ", slow"), entry("8", "slow") + entry("8", fast("3"))),
              UnorderedElementsAre("[n=8]/fast[delay=3] slower", "[n=8]/slow unsure"));
  EXPECT_THAT(found(entry("8", "slow") + entry("8", fast("1")), entry("8", fast("3") + ", slow")),
              UnorderedElementsAre("[n=8]/fast[delay=3] slower", "[n=8]/slow unsure"));
  EXPECT_THAT(found(entry("8", fast("3") + ", slow"), entry("8", fast("1") + ", waiting")),
              UnorderedElementsAre("[n=8]/fast[delay=1] faster", "[n=8]/slow missing",
                                   "[n=8]/waiting new"));
}

TEST_F(Against, GivesEachSideItsOwnTunedKnobs) {
  for (const auto& [side, delay] : {std::pair{"old", "1"}, {"new", "3"}}) {
    const std::string suite =
        ticks(std::string("solutions: {name: fast, knobs: {delay: ") + delay + "}}");
    run_assay(
        {"tune", "-", "--plugin-path", hostile_plugins(), "--out", scratch_.path(side) + "/tuned"},
        briefly(suite));
  }
  EXPECT_THAT(verdicts_of(gate(ticks("solutions: fast"), {"--tuned", "tuned", "--budget", "1us"})),
              ElementsAre("toy:0/fast[delay=3] slower"));
}

TEST_F(Against, DoesNotLetTheNewSuiteStandInForAnOldOneThatIsBroken) {
  build_old_plugin("plugins");
  EXPECT_THAT(gate(ticks("solutions: fast"), {"--budget", "1us"}).out,
              HasSubstr("has no s.yaml of its own"));
  scratch_.write("old/suites/s.yaml", ticks("solution: fast"));
  const Ended ended = gate(ticks("solutions: fast"));
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.err, HasSubstr("old/suites/s.yaml:3:"));
}

TEST_F(Against, DoesNotPassWhatOnlyAnOldSuiteThatIsAbsentCouldTellApart) {
  build_old_plugin("plugins");
  const std::string suite = ticks("solutions: [slow, {name: fast, knobs: {delay: 3}}]");
  const Ended ended = gate(suite);
  EXPECT_THAT(verdicts_of(ended), ElementsAre("toy:0/fast[delay=3] unsure", "toy:0/slow same"));
  EXPECT_THAT(ended.json()["cases"].list().at(0)["message"].text(), HasSubstr("has no s.yaml"));
  EXPECT_EQ(ended.json()["outcome"], "inconclusive");
  EXPECT_EQ(ended.status, 3);
  scratch_.write("old/suites/s.yaml", suite);
  EXPECT_EQ(gate(suite).status, 0);
}

TEST_F(Against, DoesNotPassAKernelOrASharedPluginWithoutTheOldSuite) {
  for (const std::string side : {"old", "new"}) {
    scratch_.write(side + "/suites/add.c",
                   "void add(float* a, float* b, float* c, int n) { for (int i = 0; i < n; ++i) "
                   "c[i] = a[i] + b[i]; }\n");
  }
  const std::string solutions = "{name: add, source: add.c, entry: add, args: [a, b, c, 'i32:n']}";
  const Ended ended = gate(sums(solutions + ", tuned"), {"--threshold", "100000%"});
  const Value cases = ended.json()["cases"];  // Their order follows their times.
  ASSERT_EQ(cases.list().size(), 2U);
  for (const Value& each : cases.list()) {
    const bool is_own = each["id"].text().ends_with("/add");
    EXPECT_THAT(each["message"].text(),
                HasSubstr(is_own ? "new side's keys and knobs" : "new side's code"));
  }
  EXPECT_EQ(ended.status, 3);
}

TEST_F(Against, FindsTheOldPluginsThroughABuildFolderThatIsALink) {
  scratch_.write("far/away/toy.so", read_file(hostile_plugins("quicker") + "/toy.so"));
  ASSERT_EQ(rename(scratch_.path("new/build").c_str(), scratch_.path("far/off").c_str()), 0);
  ASSERT_EQ(symlink("../far/off", scratch_.path("new/build").c_str()) +
                symlink("../far/away", scratch_.path("old/build").c_str()),
            0);
  EXPECT_THAT(verdicts_of(gate(ticks("solutions: fast"))), ElementsAre("toy:0/fast slower"));
}

TEST_F(Against, MovesAbsolutePathsToTheOldSideAndNamesCasesThatCannotDiffer) {
  for (const std::string side : {"old", "new"}) {
    scratch_.write(side + "/suites/add.c",
                   "#include <start.h>\nvoid add(float* a, float* b, float* c, int n) { for (int i "
                   "= START; i < n; ++i) c[i] = a[i] + b[i]; }\n");
    scratch_.write(side + "/include/start.h",
                   side == "old" ? "#define START 1\n" : "#define START 0\n");
  }
  const std::string keys = ", source: add.c, entry: add, args: [a, b, c, 'i32:n']}, ";
  const std::string folder = scratch_.path("new/include");
  const Ended ended = gate(sums("{name: key, include: " + folder + keys + "{name: flag, flags: -I" +
                                    folder + keys + "tuned",
                                "backends: [cpu, metal]"),
                           {"--budget", "1us"});
  for (const char* said :
       {"2 cases went wrong on the old side",
        "no change could show: vector_add[n=1003]/cpu:0/tuned", "1 case ran on neither side"}) {
    EXPECT_THAT(ended.out, HasSubstr(said));
  }
}

TEST_F(Against, RefusesSidesThatWouldRunTheSameFiles) {
  const Ended ended = gate(ticks("solutions: fast"));
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.err, HasSubstr("no source or plugin of these cases would come from"));
}

TEST_F(Against, DoesNotLetTheNewPluginStandInForAnOldOneThatIsBroken) {
  scratch_.write("old/build/toy.so", "no library");
  const Ended ended = gate(ticks("solutions: fast"));
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.out, HasSubstr("toy.so is not used"));
}

TEST_F(Against, TakesTheOldSidesSourcesAndWhatTheyInclude) {
  const std::string source =
      "#include \"start.h\"\nvoid add(float* a, float* b, float* c, int n) { for (int i = START; i "
      "< n; ++i) c[i] = a[i] + b[i]; }\n";
  for (const std::string side : {"old", "new"}) {
    scratch_.write(side + "/kernels/add.c", source);
    scratch_.write(side + "/kernels/start.h",
                   side == "old" ? "#define START 0\n" : "#define START 1\n");
  }
  scratch_.write("new/kernels/fresh.c", "#define START 0\n" + source.substr(source.find('\n')));
  const std::string keys = ", entry: add, args: [a, b, c, 'i32:n']}";
  const Ended ended = gate(sums("{name: edited, source: ../kernels/add.c" + keys +
                                ", {name: fresh, source: ../kernels/fresh.c" + keys));
  EXPECT_THAT(verdicts_of(ended), ElementsAre("cpu:0/edited broken", "cpu:0/fresh new"));
  EXPECT_TRUE(ended.json()["cases"].list().at(0)["old_ns"].is_number());
  EXPECT_EQ(ended.status, 1);
}

}  // namespace
}  // namespace assay::test
