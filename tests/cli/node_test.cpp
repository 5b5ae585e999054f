// What accepting a lab needs of one node: requirements, devices at once, locks, soaks and errors.
#include <csignal>

#include <sched.h>

#include "host/results/serial.hpp"
#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

Ended on_node(const std::string& suite, Words flags = {}, Words environment = {}) {
  flags.insert(flags.end(), {"--format", "json"});
  environment.emplace_back("TOY_NODE=n1");
  return Program({assay_command(run_arguments(flags)), briefly(suite), "", environment}).wait();
}

std::string both_toys(const std::string& keys) {
  return "backends: toy\nbenchmarks: [{workload: tick, " + keys + "}]\n";
}

Words unmet_by(const std::string& requirement) {
  const Ended ended = on_node("require: " + requirement + "\n" + ticks("solutions: fast"));
  Words reasons = each_of(ended.json()["run"]["unmet"], "reason");
  EXPECT_EQ(ended.status, reasons.empty() ? 0 : 1) << requirement;
  EXPECT_EQ(ended.result("fast")["status"], "ok");
  for (const std::string& reason : reasons) EXPECT_THAT(ended.err, HasSubstr(reason));
  return reasons;
}

TEST(Require, PassesTheInventoryThatItAsksFor) {
  for (const char* met :
       {"{toy: {count: 2, name: '*TOY*', memory: 1MB, driver: 580.65.06, pcie_width: 8}}",
        "{toy: {count: {min: 1}, name: [H100, Toy], driver: {min: 580.9, max: 580}}}",
        "{TOY: {driver: '580.*'}, metal: {count: 0}}", "{toy: {}}",
        "{toy: {driver: [570, 580.65]}}"}) {
    EXPECT_THAT(unmet_by(met), ElementsAre()) << met;
  }
}

TEST(Require, FailsTheRunNamingEachDifferenceAndStillMeasures) {
  EXPECT_THAT(unmet_by("{toy: {count: 1, pcie_width: 16}}"),
              ElementsAre("it has 2 toy devices, and the suite requires 1",
                          "the pcie_width of toy:1 is 8, and the suite requires at least 16"));
  EXPECT_THAT(unmet_by("{metal: {name: M3}}"),
              ElementsAre(HasSubstr("0 metal devices, and the suite requires at least 1; the "
                                    "backend metal is not installed")));
  EXPECT_THAT(unmet_by("{metal: {count: {max: 8}}}"), ElementsAre(HasSubstr("at least 1 and")));
  for (const char* unmet : {"name: H100", "memory: 2MB", "driver: 580.6", "driver: {min: 580.105}",
                            "driver: {max: 580.64}", "pcie_gen: 4"}) {
    EXPECT_THAT(unmet_by("{toy: {" + std::string(unmet) + "}}"),
                ElementsAre(HasSubstr("toy:0"), HasSubstr("toy:1")))
        << unmet;
  }
}

TEST(Require, ThatIsMiswrittenIsRefusedWithItsPlace) {
  const Ended ended = run_assay({"validate", "-"},
                                "require:\n  cdua: {cuont: 8}\n  cpu: {memory: 80, driver: {min: "
                                "new}, count: {min: 3, max: 2}}\nbenchmarks: [{workload: gemm}]");
  EXPECT_EQ(ended.status, 2);
  for (const char* fault :
       {"2:3: unknown backend \"cdua\"; did you mean \"cuda\"?", "2:10: unknown key \"cuont\"",
        "expected a version such as 550.54", "its min is above its max", "that is 80 bytes"}) {
    EXPECT_THAT(ended.err, HasSubstr(fault));
  }
}

/// When each round's samples began and ended, in the journal's order.
std::vector<std::pair<int64_t, int64_t>> spans_in(const Scratch& folder) {
  std::vector<std::pair<int64_t, int64_t>> spans;
  for (const std::string& line : split(read_file(folder.path("journal.jsonl")), '\n')) {
    const Value timed = host::from_json(line)["round"]["timed"];
    if (!timed.is_null()) spans.emplace_back(timed["from_ns"].integer(), timed["to_ns"].integer());
  }
  return spans;
}

TEST(Devices, RunInTurnOrWithParallelAtOnceAndOneDevicesCasesNeverOverlap) {
  const Scratch in_turn;
  on_node(both_toys("solutions: fast"), {"--out", in_turn.path()});
  EXPECT_LT(spans_in(in_turn).at(0).second, spans_in(in_turn).at(1).first);

  const Scratch at_once;
  const Ended ended = on_node(
      both_toys(
          "solutions: [fast, slow], measure: {min_time: 1s, batch: 1000}, params: {in_out: false}"),
      {"--parallel", "--out", at_once.path()});
  ASSERT_EQ(ended.status, 0) << ended.err;
  const auto spans = spans_in(at_once);
  ASSERT_EQ(spans.size(), 4U);
  EXPECT_LT(std::max(spans[0].first, spans[1].first), std::min(spans[0].second, spans[1].second));
  EXPECT_LT(std::max(spans[0].second, spans[1].second), std::min(spans[2].first, spans[3].first));
  EXPECT_EQ(ended.result("slow")["time_ns"]["median"], 2000.0);
  EXPECT_EQ(ended.result("slow")["method"]["parallel"], 2);
  EXPECT_EQ(ended.json()["run"]["devices"].list().at(1)["uuid"], "n1-1");
}

TEST(Devices, InParallelLoseOnlyTheCaseThatGoesWrong) {
  const Ended ended =
      on_node("backends: [cpu, toy]\n" + sums("segfaults, tires, honest"), {"--parallel"});
  EXPECT_EQ(ended.result("segfaults")["status"], "crashed");
  EXPECT_EQ(ended.result("tires")["status"], "wrong");
  EXPECT_EQ(ended.result("honest")["status"], "ok");
}

TEST(Devices, HaveTheirWorkersPinnedNearThem) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  const Scratch root;
  root.write("sys/bus/pci/devices/0000:00:00.0/local_cpulist",
             std::to_string(sched_getcpu()) + ",1000-1001\n");
  root.write("sys/bus/pci/devices/0000:01:00.0/local_cpulist", "1000\n");
  const Value results =
      on_node(both_toys("solutions: fast"), {"--parallel"}, {"ASSAY_SYSTEM_ROOT=" + root.path()})
          .json()["results"];
  EXPECT_EQ(results.list().at(0)["metrics"]["cpus"], 1);
  EXPECT_EQ(results.list().at(1)["metrics"]["cpus"], CPU_COUNT(&allowed));
}

TEST(Devices, ThatAnotherRunHoldsAreWaitedForAndOthersAreNot) {
  Program first({assay_command(run_arguments({})), briefly(sums("hangs"))});
  ASSERT_TRUE(eventually([&] { return first.err_so_far().starts_with("hanging"); }));
  EXPECT_EQ(run_suite(ticks("solutions: fast")).status, 0);

  Program second({assay_command(run_arguments({"--format", "json", "--log-level", "verbose"})),
                  briefly(sums("honest"))});
  const std::string notice = "waiting for cpu:0: another assay (process " +
                             std::to_string(first.id()) + ") is measuring on it\n";
  ASSERT_TRUE(eventually([&] { return second.err_so_far().ends_with(notice); }))
      << second.err_so_far();
  usleep(300'000);
  EXPECT_THAT(second.err_so_far(), Not(HasSubstr("honest")));
  kill(first.id(), SIGKILL);
  EXPECT_EQ(second.wait().result("honest")["status"], "ok");
}

TEST(Soak, KeepsACaseRunningAndCheckedAndIsRankedApart) {
  const Ended ended = run_suite(
      "benchmarks:\n- {workload: vector_add, params: {n: 1003}, solutions: honest}\n"
      "- {workload: vector_add, params: {n: 1003}, solutions: [wears_out, honest], soak: 1s}\n");
  const Value results = ended.json()["results"];
  EXPECT_THAT(each_of(results, "status"), ElementsAre("ok", "ok", "wrong"));
  const Value& soaked = results.list().at(1);
  EXPECT_EQ(soaked["id"], "vector_add[n=1003]/cpu:0/honest@soak=1s");
  EXPECT_EQ(soaked["rank"], 0);
  EXPECT_GT(soaked["validation"]["checks"].count(),
            results.list().at(0)["validation"]["checks"].count());
  EXPECT_GE(ended.took, std::chrono::seconds(1));
  EXPECT_EQ(run_assay({"tune", "-"}, sums("tuned", "soak: 1s")).status, 2);
}

TEST(Soak, ThatIsInterruptedLeavesNoResult) {
  Program run(
      {assay_command(run_arguments({"--format", "json"})), briefly(sums("chatty", "soak: 1h"))});
  ASSERT_TRUE(eventually([&] { return !run.err_so_far().empty(); }));
  kill(run.id(), SIGTERM);
  const Ended ended = run.wait();
  EXPECT_EQ(ended.status, 128 + SIGTERM);
  EXPECT_THAT(ended.json()["results"].list(), ElementsAre());
}

TEST(DeviceErrors, FailTheirOwnCaseAndNoOther) {
  for (const auto& [counter, words] :
       {std::pair{"ecc_uncorrected", "1 new uncorrectable ECC error"},
        {"pcie_uncorrected", "1 new error in pcie_uncorrected"},
        {"xid_errors", "1 new Xid error"}}) {
    for (const std::string length : {"measure: {min_time: 200ms, batch: 1000}", "soak: 500ms"}) {
      const Ended ended =
          on_node(both_toys("solutions: [fast, slow], params: {in_out: false}, " + length),
                  {"--parallel"}, {"TOY_SENSORS=" + std::string(counter)});
      EXPECT_EQ(ended.status, 1);
      const Value results = ended.json()["results"];
      EXPECT_THAT(each_of(results, "status"), ElementsAre("ok", "failed", "ok", "ok")) << length;
      EXPECT_THAT(results.list().at(1)["id"].text(), HasSubstr("toy:0/fast"));
      EXPECT_THAT(results.list().at(1)["message"].text(), HasSubstr(words));
    }
  }
}

TEST(DeviceErrors, ThatCanNoLongerBeCountedFailTheCase) {
  for (const std::string length : {"measure: {min_time: 500ms, batch: 1000}", "soak: 1s"}) {
    const Ended ended = on_node(ticks("solutions: fast, params: {in_out: false}, " + length), {},
                                {"TOY_SENSORS=lost"});
    EXPECT_THAT(ended.result("fast")["message"].text(), HasSubstr("errors would not be seen"));
  }
}

TEST(DeviceErrors, OutliveAnInterruptionWhileOtherDevicesRun) {
  for (const auto& [length, signal] :
       {std::pair{"soak: 1h", SIGKILL},
        {"measure: {min_time: 1h, max_time: 1h, batch: 1e6}", SIGTERM}}) {
    const Scratch folder;
    Program run(
        {assay_command(
             run_arguments({"--parallel", "--out", folder.path(), "--log-level", "verbose"})),
         briefly(both_toys("solutions: fast, params: {in_out: false}, " + std::string(length))),
         "",
         {"TOY_NODE=n1", "TOY_SENSORS=xid_errors", "TOY_HEARD=" + folder.path("heard")}});
    ASSERT_TRUE(eventually([&, how = signal] {
      return how == SIGTERM ? exists(folder.path("heard"))
                            : run.err_so_far().find("new Xid error") != std::string::npos;
    }));
    kill(run.id(), signal);
    run.wait();
    const Value results =
        run_assay({"report", folder.path(), "--format", "json"}).json()["results"];
    EXPECT_THAT(each_of(results, "message"), ElementsAre(HasSubstr("1 new Xid error"))) << length;
  }
}

TEST(Devices, InParallelHaveAFaultInTheJournalBeforeTheOthersEnd) {
  const Scratch folder;
  Program run({assay_command(run_arguments({"--parallel", "--out", folder.path()})),
               briefly(both_toys("solutions: fast, params: {in_out: false}, measure: {min_time: "
                                 "1h, max_time: 1h, batch: 1e6}")),
               "",
               {"TOY_NODE=n1", "TOY_BROKEN=1"}});
  EXPECT_TRUE(eventually([&] {
    return try_read_file(folder.path("journal.jsonl")).value_or("").find("fell off the bus") !=
           std::string::npos;
  }));
}

TEST(Memory, ThatOthersHoldFailsACaseWhereNothingMayBeSkipped) {
  const auto status_of = [](const std::string& keys) {
    return on_node(ticks("solutions: fast, " + keys), {}, {"TOY_TAKEN=1"}).result("fast")["status"];
  };
  EXPECT_EQ(status_of("params: {n: 100000}"), "skipped");
  EXPECT_EQ(status_of("params: {n: 100000}, skip_unavailable: false"), "failed");
  EXPECT_EQ(status_of("params: {n: 400000}, skip_unavailable: false"), "skipped");
}

TEST(Acceptance, FailsOnANodeWithNoGpuAndCanBeExtended) {
  const Ended bare = run_assay({"run", "acceptance", "--device", "99", "--format", "json"});
  EXPECT_EQ(bare.status, 1);
  EXPECT_THAT(bare.err, HasSubstr("failed: no such GPU was found"));
  const Ended extended =
      run_assay({"run", "-", "--dry-run"}, "extends: acceptance\nbackends: cpu\n");
  for (const char* part :
       {"bandwidth[", "transfer[", "dtype=f64", "dtype=f16", "memory_test[", "@soak=10min"})
    EXPECT_THAT(extended.out, HasSubstr(part));
}

}  // namespace
}  // namespace assay::test
