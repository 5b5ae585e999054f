#include <deque>

#include <gmock/gmock.h>
#include <unistd.h>

#include "host/conformance/rules.hpp"
#include "host/system/files.hpp"
#include "host/system/record.hpp"
#include "tests/support/pocl.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/program.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Each flaw has a device of its own, so that no check waits for another's lock.
Invocation checking(const std::string& file, const std::string& flaw,
                    const char* log_level = "normal") {
  return {.command = assay_command(
              {"plugin", "check", file, "--format", "json", "--log-level", log_level}),
          .environment = {"FLAW=" + flaw, "ASSAY_LOCK_SCOPE=" + std::to_string(getpid()) + flaw}};
}

Ended check(const std::string& file, const std::string& flaw = "") {
  return Program(checking(file, flaw)).wait();
}

Words rules_that(const char* outcome, const Ended& ended) {
  Words rules;
  const Value document = ended.json();
  for (const Value& each : document["checks"].list()) {
    if (each["outcome"] == outcome) add_once(rules, each["rule"].text());
    EXPECT_EQ(each["mend"] != "", each["outcome"] == "failed");
  }
  return rules;
}

TEST(PluginCheck, PassesASoundPluginOnEveryRule) {
  const Ended ended = check(FLAWED);
  EXPECT_EQ(ended.status, 0) << ended.out;
  EXPECT_THAT(rules_that("passed", ended),
              testing::UnorderedElementsAreArray(host::all_names<host::Rule>()));
}

TEST(PluginCheck, FailsEachFlawOnItsOwnRule) {
  const std::vector<std::pair<std::string, std::string>> flaws{
      {"no size", "sizes"},
      {"empty", "loads"},
      {"no help", "schemas"},
      {"bad default", "schemas"},
      {"kind", "facts"},
      {"undeclared fact", "facts"},
      {"aligned writes", "copies"},
      {"any place", "refusals"},
      {"fails for a place", "refusals"},
      {"gives no reason", "refusals"},
      {"watches all", "refusals"},
      {"defines all", "refusals"},
      {"early sync", "sync"},
      {"microseconds", "timers"},
      {"fast clock", "timers"},
      {"undeclared reading", "readings"},
      {"reads text", "readings"},
      {"counter falls", "readings"},
      {"deaf to the seed", "inputs"},
      {"deaf to first", "inputs"},
      {"short check", "check"},
      {"wrong answer", "answers"},
      {"accepts all", "honesty"},
      {"deaf to a real", "honesty"},
      {"deaf to a zero", "honesty"},
      {"deaf to a pair", "honesty"},
      {"crashes on an integer", "honesty"},
      {"silent", "reports"},
      {"needs a time", "reports"},
      {"strict events", "novelties"},
      {"no sync of a queue of one", "sync"},
      {"early sync of short work", "sync"},
      {"slow, with a bad last tile", "honesty"},
      {"early read", "sync"},
      {"early write", "sync"},
      {"loose check", "check"}};
  Words covered{"exports"};
  // The device mostly sleeps, so three are checked at a time.
  std::deque<Program> running;
  auto next = flaws.begin();
  for (const auto& [flaw, rule] : flaws) {
    for (; running.size() < 3 && next != flaws.end(); ++next)
      running.emplace_back(checking(FLAWED, next->first));
    const Ended ended = running.front().wait();
    running.pop_front();
    EXPECT_EQ(ended.status, 1) << flaw;
    EXPECT_EQ(rules_that("failed", ended).at(0), rule) << flaw << ended.out;
    add_once(covered, rule);
  }
  EXPECT_THAT(rules_that("failed", check(LEAKY)), ElementsAre("exports"));
  EXPECT_THAT(covered, testing::UnorderedElementsAreArray(host::all_names<host::Rule>()));
}

TEST(PluginCheck, TimesNothingOnABackendWhoseSyncFails) {
  const Ended ended = check(FLAWED, "early sync");
  EXPECT_THAT(rules_that("failed", ended), ElementsAre("sync"));
  EXPECT_THAT(rules_that("skipped", ended), ElementsAre("timers", "answers"));
}

TEST(PluginCheck, FitsItsProblemsToASlowDevice) {
  const Ended ended = Program(checking(FLAWED, "slow", "verbose")).wait();
  EXPECT_EQ(ended.status, 0) << ended.out;
  // An operation on 16384 elements takes a third of a second, so none is larger on any machine.
  EXPECT_THAT(ended.err,
              testing::ContainsRegex("timers: trying vector_add.n=(64|256|1024|4096|16384)]"));
  EXPECT_THAT(ended.err, HasSubstr("honesty: trying vector_add[n=65]"));
}

TEST(PluginCheck, DoesNotBlameATimerForTheDelayOfADistantDevice) {
  const Ended ended = check(FLAWED, "distant");
  EXPECT_EQ(ended.status, 0) << ended.out;
}

TEST(PluginCheck, FitsItsProblemsToASmallDevice) {
  const Ended ended = Program(checking(FLAWED, "small", "verbose")).wait();
  EXPECT_THAT(rules_that("passed", ended), testing::Contains("sync")) << ended.out;
  EXPECT_THAT(ended.err, HasSubstr("timers: trying vector_add["));
}

TEST(PluginCheck, ShowsWhatItIsDoingOnATerminalAndInALog) {
  Invocation watched = checking(FLAWED, "no device");
  watched.on_terminal = true;
  EXPECT_THAT(Program(watched).wait().out, HasSubstr("table 1 of 6, facts: backend lazy"));

  const Program stalled(checking(FLAWED, "stalls"));
  const std::string line = "table 1 of 6, copies: backend lazy\n";
  for (int left = 500; left > 0 && !stalled.err_so_far().ends_with(line); --left) usleep(100'000);
  EXPECT_THAT(stalled.err_so_far(), testing::EndsWith(line));
}

TEST(PluginCheck, DoesNotPassWhatItCouldNotRun) {
  for (const char* flaw : {"declines all", "no device"}) {
    const Ended ended = check(FLAWED, flaw);
    EXPECT_EQ(ended.status, 3) << flaw << ended.out;
    EXPECT_EQ(ended.json()["passed"], false);
    EXPECT_THAT(ended.json()["untested"].list(),
                testing::IsSupersetOf(
                    {Value("backend lazy"), Value("solution mirrorer of mirror on lazy")}));
    EXPECT_THAT(rules_that("passed", ended), testing::Not(testing::Contains("honesty")));
  }
}

TEST(PluginCheck, FindsAProblemThatANarrowSolutionServes) {
  EXPECT_THAT(rules_that("passed", check(FLAWED, "needs a lid")),
              testing::IsSupersetOf({"answers", "honesty"}));
}

TEST(PluginCheck, BlamesNoRuleForADeviceThatDoesNotOpenAndDoctorFindsItToo) {
  EXPECT_THAT(check(FLAWED, "does not open").out,
              testing::ContainsRegex("it is locked\",\\s+\"mend\": \"fix that error"));
  const Scratch folder;
  folder.write("flawed.so", read_file(FLAWED));
  const Ended doctor = Program({assay_command({"doctor", "--plugin-path", folder.path()}),
                                "",
                                "",
                                {"FLAW=does not open"}})
                           .wait();
  EXPECT_EQ(doctor.status, 1);
  EXPECT_THAT(doctor.out,
              testing::ContainsRegex("fault +device lazy:0 +it does not open: it is locked"));
}

TEST(PluginCheck, SaysWhyAFileIsNoPlugin) {
  const Scratch scratch;
  const Ended ended =
      run_assay({"plugin", "check", scratch.write("text.so", std::string(100, 'x'))});
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.out,
              testing::ContainsRegex("failed +loads +the plugin: it does not load.*mend: "));
  EXPECT_EQ(run_assay({"plugin", "check", scratch.path("absent.so")}).status, 2);
}

Words bundled_plugins() {
  Words names = files_in(build_folder() + "/lib/assay/plugins", ".so");
  for (std::string& name : names) name = stem_of(name);
  return names;
}

using BundledPlugin = testing::TestWithParam<std::string>;

TEST_P(BundledPlugin, PassesTheCheck) {
  // Each problem is a compile. Other tests run the portable kernels with the optimiser.
  if (GetParam() == "portable" || GetParam() == "clblast") turn_off_pocl_optimiser();
  if (GetParam() == "portable_shaders") setenv("GALLIVM_PERF", "nopt", 1);
  if (GetParam() == "onednn") {
    setenv("LD_LIBRARY_PATH", PEERS_FOLDER, 1);     // Debian's oneDNN is too old for rmsnorm.
    setenv("ASSAY_ONEDNN_MAX_CPU_ISA", "AVX2", 1);  // So that every machine runs the same kernels.
  }
  const Ended ended = check(build_folder() + "/lib/assay/plugins/" + GetParam() + ".so");
  const Value document = ended.json();
  const Value::List& untested = document["untested"].list();
  EXPECT_EQ(ended.status, untested.empty() ? 0 : 3) << ended.out;
  // A strict build has every optional part, so only a table for an absent GPU may be untested.
#if IS_STRICT
  for (const Value& subject : untested)
    EXPECT_THAT(subject.text(), testing::ContainsRegex(" (cuda|hip|nvml|amdgpu)$")) << ended.out;
#endif
  if (!untested.empty() && !HasFailure()) GTEST_SKIP() << ended.err;
}

INSTANTIATE_TEST_SUITE_P(Every, BundledPlugin, testing::ValuesIn(bundled_plugins()),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace assay::test
