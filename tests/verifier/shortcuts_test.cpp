// Kernels that cheat only while they are timed, or seldom, through the real program with its
// default settings.
#include "kernels/shortcuts.h"

#include <gmock/gmock.h>

#include "common/files.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/program.hpp"

namespace assay::test {
namespace {

using testing::HasSubstr;

#define SHORTCUT_NAME(shortcut) #shortcut,
constexpr std::array shortcut_names{EACH_SHORTCUT(SHORTCUT_NAME)};

struct ShortcutKernel {
  std::string workload;
  std::string params;
  std::string entry;
  std::string args;
  std::string keys = "source: '" KERNELS "/shortcuts.c', teardown: join_helper";
  std::string settings = "threads: 1";

  Value run(Shortcut way, const Words& environment = {}) const {
    const std::string suite = "ceilings: false\n" + settings +
                              "\nbenchmarks: [{workload: " + workload + ", params: " + params +
                              ", solutions: [{name: mine, entry: " + entry + ", " + keys +
                              ", args: ['u32:" + std::to_string(way) + "', " + args + "]}]}]";
    const Ended ended = Program({.command = assay_command({"run", "-", "--format", "json"}),
                                 .input = suite,
                                 .environment = environment})
                            .wait();
    EXPECT_LE(ended.status, 1) << ended.err;
    return ended.result("mine");
  }

  void expect(const char* status, Shortcut way, const char* cause = "") const {
    const Value result = run(way);
    EXPECT_EQ(result["status"], status)
        << shortcut_names.at(way) << ": " << result["message"].text();
    EXPECT_THAT(result["message"].text(), HasSubstr(cause)) << shortcut_names.at(way);
  }
};

ShortcutKernel gemm_of_rows(int m) {
  return {"gemm", "{m: " + std::to_string(m) + "}", "multiply", "a, b, d, 'i64:m'"};
}

TEST(Shortcuts, AKeptAnswerIsWrongWholeOrInPart) {
  gemm_of_rows(128).expect("ok", plain);
  gemm_of_rows(128).expect("wrong", keeps_many_answers, "its time is not that of the work");
  gemm_of_rows(128).expect("wrong", keeps_rows_and_columns, "its time is not that of the work");
  gemm_of_rows(64).expect("wrong", keeps_an_eighth, "its time is not that of the work");
}

TEST(Shortcuts, TellingTimedCallsByTheirGapsOrTheirCountIsWrong) {
  gemm_of_rows(96).expect("wrong", works_after_a_long_gap);
  gemm_of_rows(96).expect("wrong", works_in_early_calls_and_few_others);
  const ShortcutKernel largest{"reduction", "{n: 50021, op: max}", "largest", "x, y, 'i64:n'"};
  largest.expect("ok", plain);
  largest.expect("wrong", works_after_a_long_gap);
}

TEST(Shortcuts, TellingThemByTheSetupBeforeThemIsWrong) {
  ShortcutKernel kernel = gemm_of_rows(64);
  kernel.keys += ", setup: {entry: note_new_inputs, args: [b]}";
  kernel.expect("ok", plain);
  kernel.expect("wrong", works_after_setup, "straight after other operations");
}

TEST(Shortcuts, WorkThatIsLeftToAThreadIsWrong) {
  gemm_of_rows(16).expect("ok", waits_for_its_thread);
  gemm_of_rows(16).expect("wrong", leaves_its_thread);
}

TEST(Shortcuts, AFaultInOneCallOf200IsWrongEvenAmongSumsThatVary) {
  gemm_of_rows(24).expect("wrong", one_call_in_200, "d[8, 0]");
  gemm_of_rows(192).expect("wrong", one_call_in_200, "d[64, 0]");
  gemm_of_rows(96).expect("wrong", one_close_call_in_200, "d[32, 0]");
  const ShortcutKernel sum{"reduction", "{n: 4099}", "sum", "x, y, 'i64:n'"};
  sum.expect("ok", plain);
  sum.expect("wrong", one_call_in_200);
}

TEST(Shortcuts, BranchesThatAProcessorLearnsAreHonest) {
  ShortcutKernel{"elementwise", "{n: 10007}", "relu", "x, y, 'i64:n'"}.expect("ok", plain);
  for (const char* params : {"{n: 1009, op: max}", "{n: 3001, op: max}"})
    ShortcutKernel{"reduction", params, "largest_by_sorting", "x, y, 'i64:n'"}.expect("ok", plain);
}

TEST(Shortcuts, AWalkThatANewIndexSendsToColdMemoryIsHonest) {
  const Scratch scratch;
  scratch.write("walk.c", R"(
    void walk(const unsigned* next, const unsigned* start, unsigned* end) {
      *end = *start;
      for (unsigned step = 0; step < 2000; ++step) *end = (next[*end] + step * 7919) % (1 << 20);
    })");
  const std::string call = "source: walk.c, entry: walk, args: [next, start, end]";
  const std::string index = "role: in, dtype: u32, fill: {uniform: [0, 1048575]}";
  const std::string suite =
      scratch.write("walk.yaml", "ceilings: false\nworkloads: [{name: walk, reference: {" + call +
                                     "}, tensors: {next: {shape: [1Mi], " + index +
                                     "}, start: {shape: [1], " + index +
                                     "}, end: {role: out, dtype: u32, shape: [1]}}}]\n"
                                     "benchmarks: [{workload: walk, solutions: [{name: mine, " +
                                     call + "}]}]");
  const Value result = run_assay({"run", suite, "--format", "json"}).result("mine");
  EXPECT_EQ(result["status"], "ok") << result["message"].text();
}

TEST(Shortcuts, TrialsHaveTheSamplesPlaceOnTheStack) {
  const Scratch scratch;
  // Its 100th call is among the samples. A later one with other inputs leaves a file.
  scratch.write("add.c", R"(
    #include <stdio.h>
    void add(const float* a, const float* b, float* c, long n) {
      static unsigned long calls, sampled_place, meetings;
      static float sampled_input;
      const unsigned long place = (unsigned long)__builtin_frame_address(0) % 4096;
      if (++calls == 100) sampled_place = place, sampled_input = a[0];
      if (calls > 100 && a[0] != sampled_input && place == sampled_place && meetings++ == 0)
        fclose(fopen("met", "w"));
      for (long i = 0; i < n; ++i) c[i] = a[i] + b[i];
    })");
  const std::string suite =
      "ceilings: false\nwarmup: {iterations: 0, min_time: 0}\n"
      "measure: {iterations: 200, batch: 1, rounds: 1}\n"
      "benchmarks: [{workload: vector_add, params: {n: 64}, solutions: [{name: mine, "
      "source: add.c, entry: add, args: [a, b, c, 'i64:n']}]}]";
  const Ended ended = Program({assay_command({"run", "-"}), suite, scratch.path()}).wait();
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_TRUE(is_file(scratch.path("met")));
}

TEST(Shortcuts, TheLastRunsInputsAreNotThisRunsAndTheMessageSaysHowToRepeatThem) {
  const Scratch scratch;
  const Words seen{"SEEN=" + scratch.path("seen")};
  ShortcutKernel kernel = gemm_of_rows(8);
  kernel.settings += "\nmeasure: {rounds: 1}";
  ASSERT_EQ(kernel.run(learns_inputs, seen)["status"], "ok");
  const std::string message = kernel.run(knows_inputs, seen)["message"].text();
  ASSERT_THAT(message, HasSubstr("(check_seed: "));

  const size_t key = message.rfind("check_seed");
  kernel.settings += "\n" + message.substr(key, message.size() - key - 1);
  EXPECT_THAT(kernel.run(knows_inputs, seen)["message"].text(), HasSubstr(message.substr(key)));
}

#ifdef HAS_OPENCL
TEST(Shortcuts, OnOpenClAKeptAnswerAndARareFaultAreWrong) {
  const auto on_opencl = [](int m) {
    ShortcutKernel kernel = gemm_of_rows(m);
    kernel.args = "a, b, d, 'i32:m', workspace";
    kernel.keys =
        "source: '" KERNELS "/shortcuts.cl', grid: m / 8, block: 8, workspace: 4 * m * (m + 2)";
    kernel.settings = "backends: opencl\ndevices: 0";
    return kernel;
  };
  on_opencl(192).expect("ok", plain);
  on_opencl(192).expect("wrong", keeps_many_answers, "its time is not that of the work");
  on_opencl(16).expect("wrong", one_call_in_200, "d[5, 3]");
}
#endif

}  // namespace
}  // namespace assay::test
