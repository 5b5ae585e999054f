// The published schemas, held to the real program by python3-jsonschema's validator.
#include <map>

#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

using testing::IsEmpty;
using testing::UnorderedElementsAreArray;

std::string schema_file(const std::string& name) {
  return build_folder() + "/share/assay/schemas/" + name + ".schema.json";
}

std::string output_of(const Words& command, const std::string& input = "") {
  const Ended ended = Program({command, input}).wait();
  EXPECT_EQ(ended.status, 0) << join(command, " ") << ": " << ended.err;
  return ended.out;
}

/// What the validator has against each of the documents: nothing, for one that is valid.
Words faults_of(const std::string& schema, const Words& documents) {
  const Scratch scratch;
  Words command{"/usr/bin/jsonschema", "--error-format",
                "{file_name}\t{error.json_path}: {error.message:.200}\n"};
  for (size_t index = 0; index < documents.size(); ++index) {
    host::from_json(documents[index]);
    scratch.write(std::to_string(index), documents[index]);
    command.insert(command.end(), {"--instance", std::to_string(index)});
  }
  command.push_back(schema_file(schema));
  const Ended ended = Program({command, "", scratch.path(), {"PYTHONWARNINGS=ignore"}}).wait();
  EXPECT_EQ(ended.status, ended.err.empty() ? 0 : 1) << ended.err;
  Words faults(documents.size());
  for (const std::string& line : split(ended.err, '\n')) {
    EXPECT_THAT(line, testing::ContainsRegex("^[0-9]+\t"));
    faults.at(std::stoul(line)) += line + "\n";
  }
  return faults;
}

void expect_valid(const std::string& schema, const Words& documents) {
  const Words faults = faults_of(schema, documents);
  for (size_t index = 0; index < faults.size(); ++index)
    EXPECT_THAT(faults[index], IsEmpty()) << documents[index].substr(0, 2000);
}

void expect_invalid(const std::string& schema, const Words& documents) {
  const Words faults = faults_of(schema, documents);
  for (size_t index = 0; index < faults.size(); ++index)
    EXPECT_THAT(faults[index], Not(IsEmpty())) << documents[index].substr(0, 2000);
}

/// By another parser than assay's, as an editor would.
Words as_json(const Words& suites) {
  Words documents = split(output_of({"/usr/bin/yq", "-c", "."}, join(suites, "\n---\n")), '\n');
  EXPECT_EQ(documents.size(), suites.size());
  return documents;
}

/// The document as each of these programs of jq leaves it.
Words edited(const std::string& document, const Words& edits) {
  return split(output_of({"jq", "-c", "(" + join(edits, "), (") + ")"}, document), '\n');
}

/// An entry, and what stands at the top level beside it.
std::string suite_with(const std::string& top, const std::string& entry = "") {
  return "{" + top + (top.empty() ? "" : ", ") + "benchmarks: [{workload: vector_add, " + entry +
         "}]}";
}

TEST(SuiteSchema, AcceptsEveryBundledSuiteAndExample) {
  Words suites;
  const std::string root = SOURCES;
  const Words search{"find", root + "/suites", root + "/examples", "-name", "*.yaml"};
  for (const std::string& file : split(output_of(search), '\n')) suites.push_back(read_file(file));
  ASSERT_GE(suites.size(), 16);
  expect_valid("suite", as_json(suites));
}

TEST(SuiteSchema, AcceptsTheOddSpellingsThatAssayDoes) {
  const Words suites{
      "{extends: gemm}",
      suite_with("workloads: {name: mine, params: , tensors: {x: {role: In-Out, shape: []}}}"),
      suite_with("workloads: {name: mine, constraints: 1, tensors: {x: {role: in, shape: 1, dtype: "
                 "c64, fill: Normal}}}",
                 "solutions: {name: tuned, tolerance: {rms: 1%}}"),
      "{benchmarks: {workload: vector_add, solutions: tuned, params: , expect: }}",
      suite_with(
          "name: 12, metadata: {a: [1, {b: c}]}, x-free: [], preset: CI, output: , measure: "),
      suite_with(
          "verify: Off, seed: 2^20, timeout: 1.5 min, threads: [1, AUTO], devices: [All, 0]"),
      suite_with(
          "warmup: Auto, measure: {strategy: FIXED, max_iterations: 0, cache: Cold, batch: 1Ki}"),
      suite_with("warmup: {iterations: '1_000', min_time: 0}, measure: {max_time: 250\u00b5s, "
                 "rounds: 1e1}"),
      suite_with(
          "max_workspace: 80GB, counters: true, sensors: no, output: {formats: json, save: no}"),
      suite_with("",
                 "params: [{n: [3, {from: 1, to: 4Ki, times: 4}]}, {n: 4 * device.cache_bytes}]"),
      suite_with("",
                 "solutions: {name: tuned, knobs: }, expect: {time: {max: 2ms}, gbps: {min: 1}}")};
  for (const std::string& suite : suites)
    EXPECT_EQ(run_assay({"validate", "-"}, suite).status, 0) << suite;
  expect_valid("suite", as_json(suites));
}

TEST(SuiteSchema, RefusesPlainMistakesAsAssayDoes) {
  const Words suites{
      "{name: empty}",
      "{benchmarks: []}",
      "{benchmarks: [{params: {n: 1}}]}",
      suite_with("treads: 2"),
      suite_with("threads: 0"),
      suite_with("timeout: 5"),
      suite_with("timeout: 5 weeks"),
      suite_with("seed: 64k"),
      suite_with("verify: perhaps"),
      suite_with("warmup: 3"),
      suite_with("workloads: [{name: mine, tensors: {x: {role: input, shape: 1}}}]"),
      suite_with("measure: {strategy: quick}"),
      suite_with("", "measure: {treshold: 5%}"),
      suite_with("", "params: {n: {from: 1, to: 8}}"),
      suite_with("", "params: {n: {files: '*', to: 8}}"),
      suite_with("", "solutions: {name: tuned, tolerance: 1%}"),
      suite_with("workloads: [{name: mine, tensors: {x: {role: in, fill: normal}}}]"),
      suite_with("", "expect: {gbps: 5}"),
      suite_with("", "solutions: [{knobs: {a: 1}}]"),
      suite_with("", "solutions: [{name: mine, sorce: add.c}]")};
  for (const std::string& suite : suites)
    EXPECT_EQ(run_assay({"validate", "-"}, suite).status, 2) << suite;
  expect_invalid("suite", as_json(suites));
}

// Given a key like none of its own, assay lists them all.
/// Those that assay lists when it refuses the suite's key `qqqqqqqq`.
Words keys_offered_in(const std::string& suite) {
  const std::string opening = "\"qqqqqqqq\"; use one of: ";
  std::string list = run_assay({"validate", "-"}, suite).err;
  EXPECT_THAT(list, HasSubstr(opening));
  list = split(list.substr(list.find(opening) + opening.size()), '\n').at(0);
  std::erase(list, ',');
  return split(list, ' ');
}

TEST(SuiteSchema, HasExactlyTheKeysThatAssayKnows) {
  const std::string odd = "qqqqqqqq: 1";
  const auto solution = [](const std::string& keys) {
    return suite_with("", "solutions: {name: mine, source: a.c, " + keys + "}");
  };
  const auto workload = [](const std::string& keys) {
    return suite_with("workloads: {name: mine, " + keys + "}");
  };
  const auto tensor = [&](const std::string& keys) {
    return workload("tensors: {x: {role: in, shape: 1, " + keys + "}}");
  };
  const std::vector<std::pair<std::string, std::string>> places{
      {"", suite_with(odd)},
      {"properties output", suite_with("output: {" + odd + "}")},
      {"properties warmup then", suite_with("warmup: {" + odd + "}")},
      {"properties measure", suite_with("measure: {" + odd + "}")},
      {"definitions entry", suite_with("", odd)},
      {"definitions solution then", solution(odd)},
      {"definitions solution then properties tile", solution("tile: {" + odd + "}")},
      {"definitions solution then properties tolerance", solution("tolerance: {" + odd + "}")},
      {"definitions launch", solution("launches: {" + odd + "}")},
      {"definitions workload", workload(odd)},
      {"definitions function", workload("reference: {" + odd + "}")},
      {"definitions function", workload("check: {" + odd + "}")},
      {"definitions tolerance", workload("tolerance: {" + odd + "}")},
      {"definitions tensor", tensor(odd)},
      {"definitions tensor properties fill", tensor("fill: {" + odd + "}")}};
  // The same places as other plugins read them.
  const std::vector<std::pair<std::string, std::string>> in_python{
      {"definitions solution then",
       suite_with("", "solutions: {name: mine, source: a.py, " + odd + "}")},
      {"definitions solution then",
       suite_with("", "solutions: {name: mine, model: a.py, " + odd + "}")},
      {"definitions workload", workload("model: a.py, " + odd)}};
  const Value schema = host::from_json(read_file(schema_file("suite")));
  for (const auto& [path, suite] : places) {
    const Value* place = &schema;
    for (const std::string& key : split(path, ' ')) place = &(*place)[key];
    const Words ours = keys_of((*place)["properties"]);

    Words theirs = keys_offered_in(suite);
    for (const auto& [other_path, other] : in_python) {
      if (other_path != path) continue;
      for (const std::string& key : keys_offered_in(other)) add_once(theirs, key);
    }
    for (const char* key : {"name", "folder"}) {  // The host takes them before a plugin sees them.
      if (contains(ours, key)) add_once(theirs, key);
    }
    EXPECT_THAT(ours, UnorderedElementsAreArray(theirs)) << path;
  }
}

Words statuses_in(const Ended& ended) {
  const Value document = ended.json();
  Words statuses;
  for (const Value& result : document["results"].list())
    add_once(statuses, result["status"].text());
  return statuses;
}

TEST(ResultsSchema, AcceptsARunWithEveryStatusAndItsResolvedSuite) {
  const Scratch scratch;
  const std::string source = scratch.write("add.c", R"(
    void add(const float* a, const float* b, float* c, int n) {
      for (int i = 0; i < n; ++i) c[i] = a[i] + b[i];
    })");
  const Ended ended =
      run_suite(R"(
track_memory: true
benchmarks:
  - workload: vector_add
    params: {n: 1003}
    baseline: tuned
    measure: {rounds: 2}
    warmup: {discard: false}
    solutions:
      - {name: mine, source: )" +
                source + R"(, entry: add, args: [a, b, c, "i32:n"], knobs: {A: [1, 2]}}
      - {name: absent, source: )" +
                source + R"(, entry: absent, args: [a]}
      - tuned
      - chatty
      - one_nan
      - segfaults
      - picky
  - {workload: vector_add, solutions: hangs, timeout: 1s, params: {n: 8}}
  - {workload: gemm, params: {m: 32}, solutions: tuned, expect: {time: {max: 1ns}}}
  - {workload: gemm, params: {m: 32}, backends: metal}
)");
  EXPECT_THAT(statuses_in(ended), UnorderedElementsAreArray({"ok", "missed", "wrong", "failed",
                                                             "crashed", "timeout", "skipped"}));
  expect_valid("results", {ended.out});
  expect_valid("suite", {host::to_json(ended.json()["run"]["resolved_suite"])});
}

TEST(ResultsSchema, RefusesADamagedDocumentAndATimeForAWrongAnswer) {
  const std::string document = run_suite(sums("tuned, one_off")).out;
  expect_valid("results", edited(document, {".", ".results[0].of_a_later_version = 1"}));
  expect_invalid(
      "results",
      edited(document,
             {".format = 2", "del(.run)", ".run.started = \"today\"", "del(.results[0].id)",
              ".results[0].status = \"fine\"", ".results[0].time_ns = null",
              ".results[0].samples_ns[0] = -1", ".results[0].metrics.gbps = \"12\"",
              ".results[0].validation.verdict = \"failed\"",
              ".results[1].time_ns = .results[0].time_ns",
              ".results[1].metrics = .results[0].metrics", ".results[1].rank = 1"}));
}

TEST(ResultsSchema, AcceptsATuningRunAndRunsSideBySide) {
  const Scratch scratch;
  const Ended tuned =
      run_assay({"tune", "-", "--budget", "12", "--format", "json"},
                briefly("benchmarks: [{workload: gemm, params: {m: 32}, solutions: tuned}]"));
  ASSERT_TRUE(tuned.json()["run"].has("tuning")) << tuned.err;
  const std::string run = run_suite(sums("tuned, one_off")).out;
  const Ended both = run_assay(
      {"report", scratch.write("a.json", run), scratch.write("b.json", run), "--format", "json"});
  ASSERT_TRUE(both.json()["run"].has("runs")) << both.err;
  const Ended anonymous =
      run_assay({"report", scratch.path("a.json"), "--anonymize", "--format", "json"});
  expect_valid("results", {tuned.out, both.out, anonymous.out});
}

TEST(ResultsSchema, AcceptsALoadWithItsSensorsAndSeries) {
  const Scratch root;
  root.write("proc/meminfo", "MemTotal: 8000 kB\nMemAvailable: 5000 kB\n");
  const Words load =
      assay_command({"load", "--workload", "gemm", "--duration", "2s", "--format", "json"});
  const Ended ended = Program({load, "", "", {"ASSAY_SYSTEM_ROOT=" + root.path()}}).wait();
  const Value result = ended.json()["results"].list().at(0);
  ASSERT_TRUE(result.has("sensors") && result.has("series")) << ended.out << ended.err;
  expect_valid("results", {ended.out});
  expect_invalid("results", edited(ended.out, {"del(.results[0].series.time_s)",
                                               ".results[0].sensors.power_w = {mean: 1}"}));
}

TEST(ComparisonSchema, AcceptsRealComparisonsAndRefusesDamagedOnes) {
  const Scratch scratch;
  const auto compare = [&](const std::string& old_run, const std::string& new_run) {
    return run_assay({"compare", scratch.write("old.json", old_run),
                      scratch.write("new.json", new_run), "--format", "json"})
        .out;
  };
  const std::string rounds = "measure: {rounds: 3}";
  const std::string of_runs = compare(run_suite(sums("tuned, honest", rounds)).out,
                                      run_suite(sums("tuned, chatty, one_off", rounds)).out);
  const std::string gbench = run_suite(sums("tuned", rounds), {"--format", "gbench"}).out;
  expect_valid("comparison", {of_runs, compare(gbench, gbench)});
  expect_invalid("comparison",
                 edited(of_runs, {"del(.counts.unsure)", ".passed = true", "del(.notes)",
                                  ".cases[0].verdict = \"worse\"", ".cases[0].ratio = \"1.2\"",
                                  "del(.cases[0].ratio_low)"}));
}

const std::string stored = SOURCES "/tests/stored/0.1.0/";

void tune_into(const std::string& folder) {
  const Ended tuned =
      run_assay({"tune", "-", "--budget", "4", "--out", folder, "--format", "json"},
                briefly("benchmarks: [{workload: gemm, params: {m: 32}, solutions: tuned}]"));
  ASSERT_EQ(tuned.status, 0) << tuned.err;
}

TEST(TunedSchema, AcceptsRealRecordsAndRefusesDamagedOnes) {
  const Scratch scratch;
  tune_into(scratch.path("out"));
  const std::string record = read_file(scratch.path("out/tuned.json"));
  expect_valid("tuned", {record, read_file(stored + "tuned/tuned.json")});
  expect_invalid("tuned", edited(record, {".format = 2", "del(.records)", "del(.records[0].model)",
                                          ".records[0].knobs = []", ".records[0].time_ns = 0",
                                          ".records[0].standing = \"first\""}));
}

TEST(JournalSchema, AcceptsEveryKindOfLineAndRefusesDamagedOnes) {
  const Scratch scratch;
  tune_into(scratch.path("tuned"));
  const std::string suite =
      "backends: [cpu, metal]\n" +
      sums("tuned, chatty, one_off, segfaults", "baseline: tuned, expect: {time: {max: 1s}}");
  const Words flags{"--out", scratch.path("run"), "--resume", "--format", "json"};
  run_suite(suite, flags);
  const std::string whole = read_file(scratch.path("run/journal.jsonl"));
  scratch.write("run/journal.jsonl", whole.substr(0, whole.size() - 2));
  run_suite(suite, flags);

  Words lines;
  std::map<std::string, std::string> by_kind;
  for (const std::string& folder :
       {scratch.path("tuned"), scratch.path("run"), stored + "tuned", stored + "fleet/node01"}) {
    for (const std::string& line : split(read_file(folder + "/journal.jsonl"), '\n')) {
      lines.push_back(line);
      by_kind.emplace(host::from_json(line)["record"].text(), line);
    }
  }
  expect_valid("journal", lines);

  Words damaged = edited(by_kind.at("round"), {"del(.case.id)", ".round.status = \"fine\"",
                                               ".round += {status: \"ok\", samples_ns: []}"});
  for (const char* kind : {"run", "round", "ceiling", "search", "resumed", "end"})
    damaged.push_back(edited(by_kind.at(kind), {"{record}"}).at(0));
  damaged.push_back(edited(by_kind.at("run"), {".format = 2"}).at(0));
  expect_invalid("journal", damaged);
}

TEST(DoctorSchema, AcceptsRealFindingsAndRefusesDamagedOnes) {
  const Scratch scratch;
  scratch.write("plugins/broken.so", "not a library");
  const Ended faulty =
      run_assay({"doctor", "--plugin-path", scratch.path("plugins"), "--format", "json"});
  ASSERT_EQ(faulty.json()["passed"], false);
  expect_valid("doctor", {run_assay({"doctor", "--format", "json"}).out, faulty.out});
  expect_invalid("doctor",
                 edited(faulty.out, {".passed = true", "del(.findings)", "del(.findings[0].mend)",
                                     ".findings[0].severity = \"bad\""}));
}

}  // namespace
}  // namespace assay::test
