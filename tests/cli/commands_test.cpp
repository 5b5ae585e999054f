#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

Ended run_in(const Scratch& folder, const Words& arguments, const Words& environment = {}) {
  return Program({.command = assay_command(arguments),
                  .folder = folder.path(),
                  .environment = environment})
      .wait();
}

TEST(Run, TheQuickSuitePrintsATableOfVerifiedResults) {
  const Ended ended = run_assay({"run", "quick"});
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(ended.out, HasSubstr("gemm[k=1024,m=1024,n=1024]  cpu:0, warm cache, wall timer"));
  EXPECT_THAT(ended.out, HasSubstr("answers verified"));
}

TEST(Run, AWorkloadNeedsNoFile) {
  const Ended ended = run_assay({"run", "--workload", "gemm", "--param", "m=[8,16]", "--param",
                                 "k=1Ki", "--solution", "tuned", "--set", "threads=1", "--set",
                                 "measure.cache=cold", "--dry-run"});
  EXPECT_EQ(ended.out,
            "gemm[k=1024,m=8,n=8]/cpu:0/tuned@threads=1,cache=cold\n"
            "gemm[k=1024,m=16,n=16]/cpu:0/tuned@threads=1,cache=cold\n");
}

TEST(Run, ADryRunRunsAndWritesNothing) {
  const Scratch scratch;
  const Ended ended = run_suite(sums("segfaults"), {"--dry-run", "--out", scratch.path("out")});
  EXPECT_EQ(ended.status, 0);
  EXPECT_EQ(ended.out, "vector_add[n=1003]/cpu:0/segfaults\n");
  EXPECT_FALSE(exists(scratch.path("out")));
}

TEST(Run, OutSavesTheJournalAndTheResultsAndIsNotOverwritten) {
  const Scratch scratch;
  const Words flags{"--out", scratch.path("new/out"), "--format", "json"};
  const Ended first = run_suite(sums("honest"), flags);
  EXPECT_EQ(first.json()["run"]["complete"], true);
  const Ended second = run_suite(sums("chatty"), flags);
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("holds a run already"));
  EXPECT_EQ(read_file(scratch.path("new/out/results.json")), first.out);
  EXPECT_EQ(split(read_file(scratch.path("new/out/journal.jsonl")), '\n').size(), 3);
}

TEST(Run, SavedRunsAndReportsLieBesideTheSuite) {
  const Scratch scratch;
  scratch.write("suites/a b.yaml",
                briefly("output: {save: true, formats: [json:all.json]}\n" + sums("tuned")));
  EXPECT_EQ(run_in(scratch, {"run", "suites/a b.yaml", "--set", "output.dir=runs"}).out, "");
  EXPECT_EQ(run_in(scratch, {"run", "suites/a b.yaml", "--set", "output.dir=runs"}).status, 0);
  EXPECT_EQ(files_in(scratch.path("runs"), "").size(), 2);
  run_in(scratch, {"run", "suites/a b.yaml"});
  EXPECT_EQ(files_in(scratch.path("suites/benchmark_results"), "").size(), 1);
  EXPECT_EQ(host::from_json(read_file(scratch.path("suites/all.json")))["run"]["suite"], "a b");
}

TEST(Run, APathThatCannotTakeAReportIsRefusedBeforeMeasuring) {
  const Scratch scratch;
  for (const std::string& path : {scratch.path("missing/report.json"), scratch.path()}) {
    const Ended ended = run_suite(sums("chatty"), {"--format", "json:" + path});
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.err, Not(HasSubstr("not json")));
  }
}

TEST(Run, TheResolvedSuiteRepeatsTheRun) {
  const std::string keys =
      "params: {n: {from: 2, to: 8, times: 2}}, solutions: [slow, {name: fast, knobs: {delay: "
      "3}}], "
      "baseline: slow, expect: {time: {max: 1ms}, gbps: {min: 1e-9}}";
  const Value first =
      run_suite(ticks(keys), {"--format", "json", "--set", "measure.cache=warm"}).json();
  const Value again =
      run_assay(run_arguments({"--format", "json"}), host::to_json(first["run"]["resolved_suite"]))
          .json();
  EXPECT_EQ(again["run"]["resolved_suite"], first["run"]["resolved_suite"]);
  ASSERT_EQ(again["results"].list().size(), 6);
  EXPECT_EQ(again["results"].list()[5]["id"], "tick[n=8]/toy:0/fast[delay=3]@cache=warm");
}

TEST(Run, AnUnavailableBackendIsSkippedOrFailsAsTheSuiteSays) {
  const std::string suite = "backends: [cpu, metal]\n" + sums("honest");
  EXPECT_EQ(run_suite(suite).status, 0);
  EXPECT_EQ(run_suite("skip_unavailable: false\n" + suite).status, 1);
  const Ended alone = run_suite(suite, {"--backend", "metal"});
  EXPECT_EQ(alone.status, 1);
  EXPECT_THAT(alone.err, HasSubstr("nothing was measured: the backend metal is not installed"));
}

TEST(Run, EachLogLevelSaysMoreThanTheOneBefore) {
  const auto log_at = [](const char* level) {
    return run_suite(sums("chatty"), {"--log-level", level}).err;
  };
  EXPECT_EQ(log_at("error"), "");
  EXPECT_THAT(log_at("terse"), testing::StartsWith("1 ok in "));
  EXPECT_THAT(log_at("normal"),
              testing::AllOf(HasSubstr("not json"), Not(HasSubstr("from 5 samples"))));
  EXPECT_THAT(log_at("verbose"),
              testing::AllOf(HasSubstr("from 5 samples"), Not(HasSubstr("sample 4: "))));
  EXPECT_THAT(log_at("DEBUG"), HasSubstr("sample 4: "));
}

TEST(Run, ATerminalGetsAProgressBarAndColourUnlessNoColorIsSet) {
  const auto on_terminal = [](const char* no_color) {
    return Program({.command = assay_command(run_arguments({})),
                    .input = briefly(
                        ticks("solutions: [fast, slow], measure: {min_time: 150ms, batch: auto}")),
                    .environment = {"TERM=xterm", no_color},
                    .on_terminal = true})
        .wait()
        .out;
  };
  const std::string coloured = on_terminal("NO_COLOR=");
  EXPECT_THAT(coloured, testing::ContainsRegex(R"(\[#{10}\.{10}\] 1/2, [0-9]+ s left  tick)"));
  EXPECT_THAT(coloured, HasSubstr("\033[32mfast\033[0m"));
  EXPECT_THAT(on_terminal("NO_COLOR=1"), Not(HasSubstr("\033[0m")));
  const Ended piped = run_suite(ticks("solutions: [fast, slow]"), {});
  EXPECT_THAT(piped.out + piped.err, Not(HasSubstr("\033")));
}

TEST(Run, ReadsAndWritesAlikeInEveryLocale) {
  const Scratch scratch;
  // Turkish has a decimal comma, and its I is no capital i.
  ASSERT_EQ(Program({{"localedef", "-i", "tr_TR", "-f", "ISO-8859-9", scratch.path("tr_TR")}})
                .wait()
                .status,
            0);
  const std::string suite = scratch.write(
      "\u00f6l\u00e7\u00fcm.yaml",
      "warmup: {iterations: 0, min_time: 1.5ms}\nmeasure: {strategy: FIXED, iterations: 1.5Ki}\n" +
          ticks("params: {ns: 1234}, solutions: fast"));
  for (const std::string locale : {"C", "C.UTF-8", "tr_TR", "absent"}) {
    const Ended ended =
        Program(
            {assay_command({"run", suite, "--plugin-path", hostile_plugins(), "--format", "json"}),
             "",
             "",
             {"LOCPATH=" + scratch.path(), "LC_ALL=" + locale}})
            .wait();
    EXPECT_EQ(ended.json()["run"]["suite"], "\u00f6l\u00e7\u00fcm") << locale;
    EXPECT_EQ(ended.result("fast")["samples_ns"].list().size(), 1536) << locale;
    EXPECT_EQ(ended.result("fast")["time_ns"]["median"], 1234.0) << locale;
  }
}

TEST(Validate, NamesEveryFaultWithItsPlaceAndItsMend) {
  const Scratch scratch;
  scratch.write(
      "nightly.yaml",
      "measure:\n  strategy: stable\n  treshold: 2%\nbenchmarks:\n  - workload: gem\n"
      "  - workload: gemm\n    params: {m: 64k}\n  - workload: gemm\n    params: {k: 8, lda: 4}\n");
  for (const char* command : {"validate", "run"}) {
    const Ended ended = run_in(scratch, {command, "nightly.yaml"});
    EXPECT_EQ(ended.status, 2);
    EXPECT_EQ(ended.out, "");
    EXPECT_THAT(
        split(ended.err, '\n'),
        ElementsAre(R"(nightly.yaml:3:3: unknown key "treshold"; did you mean "threshold"?)",
                    R"(nightly.yaml:5:15: unknown workload "gem"; did you mean "gemm"?)",
                    HasSubstr(R"(nightly.yaml:7:17: m: "64k" is ambiguous; write 64Ki)"),
                    HasSubstr("nightly.yaml:9:25: lda")));
  }
}

TEST(Validate, GivesEachBadParameterOfAnEntryInTheOrderOfTheLines) {
  const Ended ended = run_assay({"validate", "-"},
                                "benchmarks:\n- workload: gemm\n  params:\n    dtype: f33\n    q: "
                                "1\n    n: NaN\n    m: 64k\nsead: 1\n");
  EXPECT_THAT(split(ended.err, '\n'),
              ElementsAre(HasSubstr(":4:12: dtype"), HasSubstr(":5:5: unknown gemm parameter"),
                          HasSubstr(":6:8: n: \"NaN\" is not a number"), HasSubstr(":7:8: m"),
                          HasSubstr(":8:1: unknown key")));
}

TEST(Validate, AcceptsEverySuiteThatIsBundledOrKeptForPeers) {
  Words arguments{"validate", "--plugin-path", build_folder() + "/tests/benchmarks/plugins"};
  for (const char* folder : {"/suites", "/suites/peers"}) {
    for (const std::string& file : files_in(SOURCE_FOLDER + std::string(folder), ".yaml"))
      arguments.push_back(file);
  }
  const Ended ended = run_assay(arguments);
  EXPECT_EQ(ended.status, 0);
  EXPECT_EQ(ended.err, "");
  EXPECT_THAT(ended.out, HasSubstr("quick: valid"));
}

TEST(Validate, ASuiteExtendsAnotherFromItsOwnFolderAndReplacesItsKeys) {
  const Scratch scratch;
  scratch.write("lab/base.yaml",
                "name: base\nthreads: 1\nmeasure: {cache: cold}\n" + sums("tuned"));
  scratch.write("lab/mine.yaml", "extends: base.yaml\nmeasure: {iterations: 3}\n");
  scratch.write("loop.yaml", "extends: loop.yaml\n");
  scratch.write("more.yaml", "extends: quick\nbackends: simd\n");
  EXPECT_EQ(run_in(scratch, {"run", "lab/mine.yaml", "--dry-run"}).out,
            "vector_add[n=1003]/cpu:0/tuned@threads=1\n");
  EXPECT_EQ(run_in(scratch, {"validate", "lab/mine.yaml"}).out, "mine: valid, with 1 problem\n");
  EXPECT_THAT(run_in(scratch, {"validate", "loop.yaml"}).err,
              HasSubstr("loop.yaml:1:10: \"loop.yaml\" extends itself"));
  EXPECT_THAT(run_in(scratch, {"run", "more.yaml", "--dry-run"}).out, HasSubstr("/cpu:0/tuned"));
}

TEST(CommandLine, AMistakeExitsWith2AndOffersTheNearestName) {
  const std::vector<std::pair<Words, std::string>> mistakes{
      {{"rnu"}, R"(unknown command "rnu"; did you mean "run"?)"},
      {{"run"}, "name a suite"},
      {{"run", "qick"}, R"(did you mean "quick"?)"},
      {{"run", "absent.yaml"}, R"(there is no file "absent.yaml")"},
      {{"run", "quick", "--presett", "ci"}, R"(did you mean "--preset"?)"},
      {{"run", "quick", "--preset", "thorogh"}, R"(did you mean "thorough"?)"},
      {{"run", "quick", "--backend", "cpu,cdua"},
       R"(--backend: unknown backend "cdua"; did you mean "cuda"?)"},
      {{"run", "quick", "--solution", "tunde"}, R"(did you mean "tuned"?)"},
      {{"run", "quick", "--format", "jsn"}, R"(did you mean "json"?)"},
      {{"run", "quick", "--device", "first"}, "is not a number"},
      {{"run", "quick", "--set", "measure.iterations=0"},
       "--set measure.iterations=0: iterations: it must be at least 1"},
      {{"run", "quick", "--set", "seed"}, "expected KEY=VALUE"},
      {{"run", "quick", "--log-level", "loud"}, "error, terse, normal, verbose, debug"},
      {{"run", "quick", "--plugin-path", "/absent"}, "there is no folder"},
      {{"run", "quick", "--param", "nonesuch=1"}, "unknown parameter \"nonesuch\""},
      {{"list", "device"}, R"(did you mean "devices"?)"}};
  for (const auto& [arguments, message] : mistakes) {
    const Ended ended = run_assay(arguments);
    EXPECT_EQ(ended.status, 2) << message;
    EXPECT_THAT(ended.err, HasSubstr(message));
  }
}

TEST(List, EachKindIsATableOrObjectsWithNames) {
  const std::vector<std::pair<std::string, std::string>> kinds{
      {"devices", "Toy"},     {"backends", "metal"}, {"workloads", "gemm"}, {"solutions", "tuned"},
      {"reporters", "table"}, {"plugins", "cpu"},    {"suites", "quick"}};
  for (const auto& [kind, name] : kinds) {
    EXPECT_THAT(run_assay({"list", kind, "--plugin-path", hostile_plugins()}).out, HasSubstr(name));
    Words names;
    const Value objects =
        run_assay({"list", kind, "--plugin-path", hostile_plugins(), "--format", "json"}).json();
    for (const Value& object : objects.list()) names.push_back(object["name"].text());
    EXPECT_THAT(names, testing::Contains(name));
  }
}

TEST(List, PluginsAreFoundByTheEnvironmentAndInTheDataFolderButNotTheWorkingFolder) {
  const Scratch scratch;
  const std::string toy = read_file(hostile_plugins() + "/toy.so");
  scratch.write("toy.so", toy);
  scratch.write("data/assay/plugins/toy.so", toy);
  const auto workloads = [&](const std::string& variable) {
    return run_in(scratch, {"list", "workloads"}, {variable}).out;
  };
  EXPECT_THAT(workloads("ASSAY_PLUGIN_PATH=::"), Not(HasSubstr("tick")));
  EXPECT_THAT(workloads("ASSAY_PLUGIN_PATH=/absent:" + scratch.path()), HasSubstr("tick"));
  EXPECT_THAT(workloads("XDG_DATA_HOME=" + scratch.path("data")), HasSubstr("tick"));
}

}  // namespace
}  // namespace assay::test
