// `fleet report` on folders as people and their tools leave them.
#include "common/hash.hpp"
#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

class FleetReport : public testing::Test {
 protected:
  void run(const std::string& node, const std::string& folder, const std::string& slowness = "1",
           const std::string& suite = ticks("solutions: fast")) {
    Program({assay_command(run_arguments({"--out", scratch_.path(folder)})),
             briefly(suite),
             "",
             {"SLURMD_NODENAME=" + node, "TOY_NODE=" + node, "TOY_SLOWNESS=" + slowness,
              "ASSAY_LOCK_SCOPE=" + scratch_.path()}})
        .wait();
  }

  static Ended report(Words flags) {
    flags.insert(flags.begin(), {"fleet", "report", "--format", "json"});
    return run_assay(flags);
  }

  /// Each node with its verdict, and then the host list.
  std::string verdicts(const std::string& folder, Words flags = {}) const {
    flags.push_back(scratch_.path(folder));
    const Value fleet = report(flags).json();
    Words nodes;
    for (const Value& node : fleet["nodes"].list())
      nodes.push_back(node["name"].text() + "=" + node["verdict"].text());
    return join(nodes, " ") + "; " + fleet["hostlist"].text();
  }

  Scratch scratch_;
};

TEST_F(FleetReport, ReadsRunsThatWereStartedByHandAndNamesTheBadNodes) {
  for (const std::string node : {"n1", "n2", "n10"}) {
    run(node, "old/" + node, "1");
    run(node, "now/" + node + "/var/tmp/fetched", node == "n2" ? "2.5" : "2");
  }
  EXPECT_EQ(report({scratch_.path("old")}).status, 0);
  EXPECT_EQ(report({scratch_.path("now"), "--tolerance", "25%"}).status, 0);
  EXPECT_EQ(report({scratch_.path("now"), "--baseline", scratch_.path("old")}).json()["hostlist"],
            "n[1-2,10]");

  scratch_.write("now/n3/journal.jsonl", "rubbish\n");
  scratch_.write("now/n4/log.txt", "");
  scratch_.write("now/n5.json", "");
  const Ended ended = report({scratch_.path("now"), "--nodelist", "n[1-6]", "--format",
                              "html:" + scratch_.path("now/page.html")});
  EXPECT_EQ(ended.status, 1);
  const Value nodes = ended.json()["nodes"];
  EXPECT_THAT(each_of(nodes, "name"), ElementsAre("n1", "n2", "n3", "n4", "n5", "n6", "n10"));
  EXPECT_THAT(each_of(nodes, "verdict"),
              ElementsAre("ok", "slow", "missing", "missing", "missing", "missing", "ok"));
  EXPECT_EQ(
      host::to_json(nodes.list().at(1)["findings"].list().at(0)),
      R"({"verdict":"slow","device":"toy:0","uuid":"n2-0","pci":"0000:00:00.0","id":"tick[n=500]/toy:0/fast",)"
      R"("metric":"gbps","value":1.1904,"median":1.488,"baseline":null,)"
      R"("reason":"it runs at 1.19 GB/s, 20.0% below the median of 3 like devices, 1.49 GB/s"})");

  EXPECT_EQ(report({scratch_.path("now/n4")}).status, 2);
  run("n7", "old/n1/below", "2");
  run("n7", "old/n1/again/seventh", "2");
  run("n8", "old/n1/n8", "1");
  run("n9", "old/n1/n9", "1");
  run("n2", "old/n1/n2", "1");
  EXPECT_EQ(report({scratch_.path("old/n1")}).json()["hostlist"], "below,n7");
  EXPECT_EQ(
      report({scratch_.path("old"), "--format", "json:" + scratch_.path("old/n1/journal.jsonl")})
          .status,
      2);
}

TEST_F(FleetReport, MissesTheNodeOfEachDamagedFileButPassesOverOtherDocuments) {
  run("n1", "f/n1");
  scratch_.write("f/n2.json", std::string(4096, '\0'));
  scratch_.write("f/n3.json", read_file(scratch_.path("f/n1/results.json")).substr(0, 60));
  scratch_.write("f/n4.json", "assay: command not found\n");
  ASSERT_EQ(symlink("gone", scratch_.path("f/n5").c_str()), 0);
  scratch_.write("f/inventory.json", "{\"racks\": 2}\n");
  EXPECT_EQ(verdicts("f"), "n1=ok n2=missing n3=missing n4=missing n5=missing; n[2-5]");
}

TEST_F(FleetReport, FindsDeadNodesAndResultsFilesAtAnyDepth) {
  run("n1", "f/r1/n1");
  run("n2", "f/r2/n2");
  run("n3", "apart", "2");
  scratch_.write("f/r2/n3.json", read_file(scratch_.path("apart/results.json")));
  scratch_.write("f/r2/n4/log.txt", "");
  scratch_.write("f/r2/n5/journal.jsonl", "rubbish\n");
  EXPECT_EQ(verdicts("f"), "n1=ok n2=ok n3=slow n4=missing n5=missing; n[3-5]");
}

TEST_F(FleetReport, NamesTheHostOfAFetchedRunThatIsDamaged) {
  run("n1.lab.example", "f/first/tmp/run");
  scratch_.write("f/first/tmp/logs/dmesg.txt", "");
  scratch_.write("f/n2/tmp/run/journal.jsonl", "rubbish\n");
  EXPECT_EQ(verdicts("f", {"--nodelist", "n[1-2]"}), "n1.lab.example=ok n2=missing; n2");
}

TEST_F(FleetReport, LetsNoOtherRunOfItsNameStandInForANodeThatLeftNone) {
  run("n1", "aside/old/n1");
  scratch_.write("aside/n1/log.txt", "");
  EXPECT_EQ(verdicts("aside", {"--nodelist", "n1"}), "n1=missing old/n1=ok; n1");

  run("a", "racks/r1/b");
  scratch_.write("racks/r1/roster.json",
                 R"({"format": 1, "run": {}, "nodes": [{"name": "a"}, {"name": "b"}]})");
  EXPECT_EQ(verdicts("racks/r1"), "a=missing b=ok; a");
  EXPECT_EQ(verdicts("racks"), "r1/a=missing r1/b=ok; a");
}

TEST_F(FleetReport, NamesADeviceWhoseSensorsCountedManyCorrectedErrors) {
  const Words environment{"SLURMD_NODENAME=n1", "TOY_SENSORS=noisy_link",
                          "ASSAY_LOCK_SCOPE=" + scratch_.path()};
  Program(
      {assay_command(run_arguments({"--out", scratch_.path("f/n1")})),
       briefly(ticks(
           "solutions: fast, params: {in_out: false}, measure: {min_time: 200ms, batch: 1000}")),
       "", environment})
      .wait();
  EXPECT_EQ(verdicts("f"), "n1=differs; n1");
  EXPECT_THAT(report({scratch_.path("f")}).out, HasSubstr("its retries rose by"));
}

TEST_F(FleetReport, DoesNotTakeItsOwnOutputForANode) {
  run("n1", "f/n1");
  Words command{"sh", "-c", R"("$@" > "$0")", scratch_.path("f/report.json")};
  for (const std::string& word :
       assay_command({"fleet", "report", scratch_.path("f"), "--format", "json"}))
    command.push_back(word);
  EXPECT_EQ(Program({command}).wait().status, 0);
  EXPECT_EQ(verdicts("f"), "n1=ok; ");
}

TEST_F(FleetReport, FailsANodeThatCheckedNothingOrSkippedAllOfARequiredEntry) {
  run("n1", "f/n1");
  run("n2", "f/n2", "1", ticks("solutions: fast, verify: false"));
  EXPECT_EQ(verdicts("f"), "n1=ok n2=failed; n2");
  run("n1", "no answer/n1", "1", "benchmarks: [{workload: launch}]");
  EXPECT_EQ(verdicts("no answer"), "n1=ok; ");
  run("n1", "mixed/n1", "1",
      "benchmarks: [{workload: launch}, {workload: vector_add, params: {n: 8}, "
      "solutions: honest, verify: false}]");
  EXPECT_EQ(verdicts("mixed"), "n1=failed; n1");

  // The toy has 1 MiB of memory, and no solution of memory_test or vector_add.
  const auto suite = [](const std::string& entry) {
    return "backends: toy\ndevices: 0\nbenchmarks: [{workload: tick, solutions: fast, "
           "skip_unavailable: false, "
           "params: {n: [500, 400000]}}, {" +
           entry + "}]\n";
  };
  const Words entries{"workload: memory_test", "workload: vector_add",
                      "workload: tick, solutions: fast, params: {n: 400000}, soak: 1s"};
  for (const std::string& entry : entries) {
    const std::string folder = hash_text(entry);
    run("n1", folder + "/strict", "1", suite(entry + ", skip_unavailable: false"));
    EXPECT_EQ(verdicts(folder + "/strict"), "n1=failed; n1") << entry;
    run("n1", folder + "/lenient", "1", suite(entry));
    EXPECT_EQ(verdicts(folder + "/lenient"), "n1=ok; ") << entry;
  }
}

TEST_F(FleetReport, MissesTheBaselinesNodesUnlessItIsToldWhichWereTested) {
  for (const std::string node : {"n1", "n2", "n3"})
    run(node, "old/" + node, node == "n2" ? "2" : "1");
  run("n2", "same/n2", "2");
  run("n2", "mended/n2");
  const Words baseline{"--baseline", scratch_.path("old")};
  const Words only_it{"--baseline", scratch_.path("old"), "--nodelist", "n2"};
  EXPECT_EQ(verdicts("mended", baseline), "n1=missing n2=ok n3=missing; n[1,3]");
  EXPECT_EQ(verdicts("mended", only_it), "n2=ok; ");
  EXPECT_EQ(verdicts("mended/n2", baseline), "n2=ok; ");
  EXPECT_EQ(verdicts("same", only_it), "n2=slow; n2");
}

}  // namespace
}  // namespace assay::test
