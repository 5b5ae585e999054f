#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

Value::List events_in(const std::string& text) {
  Value::List events;
  for (const std::string& line : split(text, '\n')) events.push_back(host::from_json(line));
  return events;
}

std::string names_of(const Value::List& events) {
  Words names;
  for (const Value& event : events) names.push_back(event.list().at(0).text());
  return join(names, " ");
}

Ended report(Words arguments) {
  arguments.insert(arguments.begin(), "report");
  arguments.insert(arguments.end(), {"--plugin-path", hostile_plugins()});
  return run_assay(arguments);
}

TEST(Stream, HasEachSyncWithItsEnqueuesForAReporterThatAsks) {
  const std::string suite = ticks(
      "solutions: fast, warmup: {iterations: 3, discard: false}, measure: {iterations: 1, batch: "
      "4, rounds: 2}");
  const Value::List events = events_in(run_suite(suite, {"--format", "recorder,samples=true"}).out);
  ASSERT_EQ(names_of(events),
            "run problem solution warmup warmup_end sync enqueues enqueues_end sync_end sync "
            "enqueues enqueues_end sync_end result solution_end problem_end run_end");
  const auto data = [&](size_t index) { return host::to_json(events[index].list().at(1)); };
  EXPECT_EQ(data(2), R"({"index":0,"count":1,"id":"tick[n=500]/toy:0/fast","label":"fast"})");
  EXPECT_THAT(data(3), HasSubstr(R"({"operations":6,"times_ns":[1000.0,)"));
  EXPECT_EQ(data(9) + data(10) + data(12),
            R"({"index":1,"count":2,"round":1}{"count":4}{"time_ns":1000.0})");
  EXPECT_EQ(names_of(events_in(run_suite(suite, {"--format", "recorder"}).out)),
            "run problem solution result solution_end problem_end run_end");
}

TEST(Stream, HasLogsAndTensorsAtTheReportersOwnLevel) {
  const auto names_at = [](const std::string& level) {
    return names_of(
        events_in(run_suite(sums("chatty, one_off"),
                            {"--format", "recorder,log_level=" + level, "--log-level", "error"})
                      .out));
  };
  EXPECT_THAT(names_at("error"), testing::AllOf(Not(HasSubstr("log")), Not(HasSubstr("tensor"))));
  EXPECT_THAT(names_at("normal"),
              testing::AllOf(HasSubstr("solution log log"), Not(HasSubstr("tensor"))));
  EXPECT_THAT(names_at("debug"), HasSubstr("solution tensor tensor tensor result"));
}

TEST(Reporters, ThatFailCostOnlyTheirOwnReport) {
  const Scratch scratch;
  const std::string kept = scratch.write("kept", "what was there");
  const Ended ended =
      run_suite(ticks("solutions: fast"), {"--format", "recorder,fault=crashes:" + kept, "--format",
                                           "recorder,fault=fails:" + scratch.path("b"), "--format",
                                           "recorder,fault=counts", "--format", "json"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_EQ(ended.result("fast")["status"], "ok");
  for (const char* cause : {"SIGSEGV", "out of ink", "a page was torn"})
    EXPECT_THAT(ended.err, HasSubstr(cause));
  EXPECT_THAT(files_in(scratch.path(), ""), ElementsAre(testing::EndsWith("kept")));
  EXPECT_EQ(read_file(kept), "what was there");
}

TEST(Reporters, RefuseOptionsThatTheyLack) {
  for (const auto& [format, fault] :
       {std::pair{"recorder,sample=true", R"(did you mean "samples"?)"},
        {"recorder,fault=odd", "fault: unknown choice"},
        {"json,table", "repeat --format"},
        {"recorder,samples,samples", "twice"}}) {
    const Ended ended = run_suite(ticks(""), {"--format", format});
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.err, HasSubstr(fault));
  }
}

TEST(Report, GivesFromASavedRunExactlyWhatTheLiveRunGave) {
  const Words formats{"table",      "json",  "csv",
                      "markdown",   "junit", "gbench",
                      "prometheus", "html",  "recorder,samples,log_level=debug"};
  const std::string suite =
      "backends: [cpu, toy, metal]\nbenchmarks:\n"
      "- {workload: vector_add, params: {n: 1003}, solutions: [honest, chatty, one_off, "
      "crashes_late, tuned], baseline: honest, threads: 1}\n"
      "- {workload: tick, measure: {rounds: 2, rank_by: min}, warmup: {iterations: 1, discard: "
      "false}, expect: {time: {max: 1500ns}}}\n";
  for (const char* command : {"run", "tune"}) {
    const Scratch scratch;
    const auto into = [&](const std::string& prefix, Words flags) {
      for (const std::string& format : formats)
        flags.insert(flags.end(),
                     {"--format", format + ":" + scratch.path(prefix + format.substr(0, 3))});
      return flags;
    };
    const Words arguments = into(
        "live.", {command, "-", "--plugin-path", hostile_plugins(), "--out", scratch.path("run")});
    Program({assay_command(arguments), briefly(suite), "", {"TOY_SENSORS=throttled"}}).wait();
    for (const char* saved : {"run", "run/journal.jsonl", "run/results.json"}) {
      const Ended ended = report(into("saved.", {scratch.path(saved)}));
      ASSERT_EQ(ended.status, 0) << ended.err;
      for (const std::string& format : formats) {
        const std::string extension = format.substr(0, 3);
        EXPECT_TRUE(read_file(scratch.path("saved." + extension)) ==
                    read_file(scratch.path("live." + extension)))
            << command << " " << format << " from " << saved;
      }
    }
  }
}

TEST(Report, SetsRunsSideBySideAndRanksAcrossThem) {
  const Scratch scratch;
  run_suite(ticks("solutions: {name: slow}"), {"--out", scratch.path("monday")});
  run_suite(ticks("solutions: [slow, fast]"), {"--format", "json:" + scratch.path("tuesday.json")});
  Words labels;
  for (const Value& event : events_in(
           report({scratch.path("monday"), scratch.path("tuesday.json"), "--format", "recorder"})
               .out)) {
    if (event.list().at(0) == "solution") labels.push_back(event.list().at(1)["label"].text());
  }
  EXPECT_THAT(labels, ElementsAre("fast (tuesday)", "slow (monday)", "slow (tuesday)"));
  EXPECT_THAT(report({scratch.path("monday"), scratch.path("monday")}).out,
              HasSubstr("slow (run 2)"));
}

TEST(Report, AnonymizedNamesNoHostUuidOrPath) {
  const Scratch scratch;
  const std::string uuid = "8a3f52c1-0b7e-4d19-a6c2-93e1f07d5b44";
  scratch.write("my secret/bad.c",
                "#error on vault7 with GPU-" + uuid + " in /home/someone/notes.txt\n");
  const std::string suite = scratch.write(
      "my secret/s.yaml", briefly("metadata: {where: vault7.example, /home/someone/key: 1}\n" +
                                  sums("tuned, {name: bad, source: bad.c, entry: f}")));
  Program({assay_command({"run", suite, "--out", scratch.path("vault7")}),
           "",
           "",
           {"SLURMD_NODENAME=vault7.example"}})
      .wait();
  const Words secrets{"vault7",      uuid, "secret", "someone", name_in(folder_of(scratch.path())),
                      build_folder()};
  const std::string plain = report({scratch.path("vault7"), "--format", "json"}).out;
  for (const std::string& secret : secrets) EXPECT_THAT(plain, HasSubstr(secret));

  const Ended hidden =
      report({scratch.path("vault7"), scratch.path("vault7"), "--anonymize", "--format", "json"});
  const Ended compared = run_assay({"compare", scratch.path("vault7"), scratch.path("vault7"),
                                    "--anonymize", "--format", "json"});
  for (const std::string& secret : secrets)
    EXPECT_THAT(hidden.out + compared.out, Not(HasSubstr(secret)));
  EXPECT_EQ(hidden.result("tuned")["id"], "vector_add[n=1003]/cpu:0/tuned");
  EXPECT_EQ(hidden.result("bad")["message"], "bad.c does not compile:");
}

TEST(Report, KeepsTheKeysThatAScriptAddedAndAnonymizesAHostNamedLikeAValue) {
  const Scratch scratch;
  const std::string file = scratch.write("results.json", R"({"format": 1,
    "run": {"suite": "s", "started": "2026-01-01T00:00:00Z", "complete": true,
            "machine": {"name": "memory", "rack": 7},
            "devices": [{"id": "cpu:0", "name": "a"}], "plugins": [{"name": "cpu", "note": "patched"}]},
    "results": [{"id": "w[n=1]/cpu:0/a", "workload": "w", "backend": "cpu", "device": 0,
                 "solution": "a", "status": "ok", "rank": 0, "method": {"governor": "performance"},
                 "roofline": {"bound": "memory"},
                 "time_ns": {"median": 5, "min": 5, "max": 5, "mean": 5, "p95": 5, "p99": 5}}]})");
  const Ended ended = report({file, "--anonymize", "--format", "json"});
  const Value document = host::from_json(ended.out);
  EXPECT_EQ(document["run"]["machine"]["name"], "anonymous");
  EXPECT_EQ(document["run"]["machine"]["rack"].count(), 7U);
  EXPECT_EQ(document["run"]["plugins"].list().at(0)["note"], "patched");
  EXPECT_EQ(ended.result("a")["method"]["governor"], "performance");
  EXPECT_EQ(ended.result("a")["roofline"]["bound"], "memory");
}

class SavedRun : public testing::Test {
 protected:
  SavedRun() {
    run_suite(ticks("solutions: [fast, slow]"), {"--out", scratch_.path("run")});
    lines_ = split(read_file(scratch_.path("run/journal.jsonl")), '\n');
    document_ = read_file(scratch_.path("run/results.json"));
  }

  Ended report_on(const std::string& text) const {
    return report({scratch_.write("saved", text), "--format", "json"});
  }

  static std::string with(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
  }

  static std::string as_utf16(const std::string& ascii) {
    std::string wide = "\xff\xfe";
    for (const char letter : ascii) wide += {letter, '\0'};
    return wide;
  }

  Scratch scratch_;
  Words lines_;
  std::string document_;
};

TEST_F(SavedRun, ThatIsCutOffIsReportedAsFarAsItIsWhole) {
  const Ended ended = report_on(lines_[0] + "\n" + lines_[1] + "\n" + lines_[2].substr(0, 50));
  EXPECT_EQ(ended.status, 0);
  EXPECT_EQ(ended.json()["run"]["complete"], false);
  EXPECT_EQ(ended.json()["results"].list().size(), 1U);
  EXPECT_THAT(ended.err, HasSubstr("cut short"));
}

TEST_F(SavedRun, ThatIsDamagedOrNewerIsRefusedWithTheReason) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {lines_[0] + "\n" + lines_[1].substr(9) + "\n" + lines_[2] + "\n",
       "line 2: its JSON is damaged"},
      {lines_[0] + "\n" + lines_[1] + "\n" + lines_[0] + "\n", "line 3: a second run starts here"},
      {lines_[1] + "\n", "line 1: it is not the start of a run"},
      {lines_[0] + "\n" + with(lines_[1], "\"samples_ns\"", "\"other\"") + "\n",
       "line 2: a round that is ok has no time"},
      {lines_[0] + "\n" + with(lines_[1], "\"status\"", "\"other\"") + "\n",
       R"(line 2: round: it has no "status")"},
      {with(document_, "\"median\":", "\"median\":-"), "do not fit together"},
      {with(lines_[0], "\"format\":1", "\"format\":2") + "\n", "format 2, which is newer"},
      {with(with(document_, "\"format\": 1", "\"format\": 2"), "\"rank\"", "\"place\""),
       "format 2, which is newer"},
      {with(document_, "\"status\":\"ok\"", "\"status\":\"wrong\""), "do not fit together"},
      {document_.substr(0, document_.size() - 99), "damaged"},
      {"[1, 2]", "holds no results"},
      {"", "it is empty"}};
  for (const auto& [text, reason] : faults) {
    const Ended ended = report_on(text);
    EXPECT_EQ(ended.status, 2) << reason;
    EXPECT_THAT(ended.err, HasSubstr(reason));
  }
  EXPECT_THAT(report({scratch_.path()}).err, HasSubstr("holds no run"));
}

TEST_F(SavedRun, GivesTheSameReportAfterAnEditorOrPowerShellSavedIt) {
  const std::string journal = read_file(scratch_.path("run/journal.jsonl"));
  for (const std::string& text : {as_utf16(document_), as_utf16(journal), journal + "\r\n"})
    EXPECT_EQ(report_on(text).out, document_);
}

TEST_F(SavedRun, WithAMetricThatIsNoNumberIsReportedWithoutIt) {
  const Value metrics =
      report_on(lines_[0] + "\n" + with(lines_[1], R"("flushes":)", R"("odd":null,"flushes":)") +
                "\n")
          .json()["results"]
          .list()
          .at(0)["metrics"];
  EXPECT_TRUE(metrics.has("flushes"));
  EXPECT_THAT(keys_of(metrics), Not(testing::Contains("odd")));
}

TEST_F(SavedRun, WhoseJournalWasReplacedIsNotResumedOver) {
  for (const std::string& text : Words{as_utf16(lines_[0] + "\n"), "notes", ""}) {
    const std::string journal = scratch_.write("run/journal.jsonl", text);
    const Ended ended =
        run_suite(ticks("solutions: [fast, slow]"), {"--out", scratch_.path("run"), "--resume"});
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.err, HasSubstr("name another folder"));
    EXPECT_EQ(read_file(journal), text);
    EXPECT_EQ(read_file(scratch_.path("run/results.json")), document_);
  }
}

TEST_F(SavedRun, IsNeverReplacedByItsReport) {
  EXPECT_EQ(
      report({scratch_.path("run"), "--format", "table:" + scratch_.path("run/journal.jsonl")})
          .status,
      2);
  EXPECT_EQ(split(read_file(scratch_.path("run/journal.jsonl")), '\n'), lines_);
}

}  // namespace
}  // namespace assay::test
