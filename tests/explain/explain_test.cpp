// `assay explain` and --wrap on the processor, with real compilers, perf and valgrind.
#include "tests/explain/explaining.hpp"

namespace assay::test {
namespace {

/// Line 5 takes nearly all the time, and cannot be vectorised. Line 3 can.
constexpr const char* two_loops = R"(
void my_add(const float* restrict a, const float* restrict b, float* restrict c, int n) {
  for (int i = 0; i < n; ++i) c[i] = a[i] + b[i] + ERROR;
  volatile double x = 1;
  for (int i = 0; i < 20 * n; ++i) x = x / 3 + 1;
}
)";

class Explain : public Explaining {
 protected:
  Explain() { scratch_.write("my kernels/add.c", two_loops); }

  static std::string suite(const std::string& error = "0", const std::string& flags = "") {
    return sums(
        "{name: add, source: my kernels/add.c, entry: my_add, args: [a, b, c, 'i32:n'], "
        "knobs: {ERROR: [" +
            error + "]}, flags: [" + flags + "]}",
        "threads: 1");
  }

  bool can_run_perf() const {
    return Program({{"perf", "record", "-N", "-o", scratch_.path("trial"), "true"}})
               .wait()
               .status == 0;
  }

  Ended wrap(const std::string& wrapper, const std::string& flags, const std::string& count) const {
    scratch_.write("s.yaml", suite("0", flags));
    return Program({assay_command({"run", "s.yaml", "--set", "measure.iterations=" + count,
                                   "--wrap", wrapper}),
                    "", scratch_.path()})
        .wait();
  }
};

TEST_F(Explain, GivesEachCompilersRemarksAndKeepsTheAssembly) {
  for (const std::string compiler : {"gcc", "clang"}) {
    const Ended ended = explain(briefly(suite()), {"--solution", "add"}, {"CC=" + compiler});
    ASSERT_EQ(ended.status, 0) << ended.err;
    EXPECT_THAT(ended.out, HasSubstr("The answer is right"));
    EXPECT_THAT(ended.out, ContainsRegex("my kernels/add.c:3 +vectorised"));
    EXPECT_THAT(ended.out, ContainsRegex("my kernels/add.c:5 +not vectorised +[a-z]"));
    EXPECT_THAT(ended.out, HasSubstr("Its bottleneck is unknown"));
    EXPECT_EQ(kept("explain.txt"), ended.out);
    EXPECT_THAT(kept("add.s"), HasSubstr("<my_add>:"));
    EXPECT_THAT(kept("add.s"), HasSubstr("x = x / 3 + 1"));
    EXPECT_EQ(run_assay({"report", out_}).status, 0);
  }
}

TEST_F(Explain, FindsTheHottestLineWithTheCacheOff) {
  if (!can_run_perf()) GTEST_SKIP() << "perf cannot record here";
  const Ended ended = explain(briefly(suite()), {"--solution", "add"}, {"ASSAY_CACHE_SIZE=0"});
  EXPECT_THAT(ended.out,
              ContainsRegex("by perf\n +[0-9]+% +my kernels/add.c:5 +for .int i = 0; i < 20"));
  EXPECT_THAT(kept("hottest.s"), HasSubstr("<my_add>:"));
}

TEST_F(Explain, SaysWhyItHasNoHottestLines) {
  const std::string perf =
      scratch_.write("bin/perf", "#!/bin/sh\necho not permitted >&2; exit 1\n");
  Program({{"chmod", "+x", perf}}).wait();
  const Ended ended = explain(briefly(suite()), {"--solution", "add"},
                              {"PATH=" + scratch_.path("bin:") + environment("PATH").value_or("")});
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(ended.out,
              HasSubstr("no hottest lines, as perf record exited with status 1: not permitted"));
  EXPECT_THAT(ended.out, HasSubstr("not vectorised"));
}

TEST_F(Explain, HoldsACaseToTheCacheThatItRunsFromAndToAnEmptyKernel) {
  const Ended ended = explain(
      "measure: {iterations: 5, rounds: 1}\nwarmup: {iterations: 1, min_time: 0}\n" + suite(),
      {"--solution", "add"});
  EXPECT_THAT(ended.out, ContainsRegex("level 1 cache .*a streaming kernel reaches")) << ended.err;
  EXPECT_THAT(ended.out, ContainsRegex("launch cost .*an empty kernel takes"));
  EXPECT_THAT(ended.out, Not(HasSubstr("main memory")));
}

TEST_F(Explain, GivesAWrongOrUnbuildableKernelNoTime) {
  const Ended wrong = explain(briefly(suite("1")), {"--solution", "add"});
  EXPECT_EQ(wrong.status, 1);
  EXPECT_THAT(wrong.out, HasSubstr("It has no time. wrong: "));
  EXPECT_THAT(wrong.out, Not(HasSubstr("Bottleneck")));
  EXPECT_THAT(wrong.out, Not(HasSubstr("by perf")));
  const Ended unbuildable = explain(briefly(suite("nothing")), {"--solution", "add"});
  EXPECT_EQ(unbuildable.status, 1);
  EXPECT_THAT(unbuildable.out, HasSubstr("does not compile"));
}

TEST_F(Explain, TakesTheFirstOfSeveralCasesAndSaysSo) {
  const Ended ended = explain(briefly(suite("0, 1")), {"--solution", "add"});
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(ended.err, ContainsRegex("of 2 cases, this explains .*ERROR=0"));
  EXPECT_EQ(explain(briefly(suite("0, 1")), {"--filter", "*ERROR=1*"}).status, 1);
}

TEST_F(Explain, ClaimsNothingOfAPrebuiltSolutionsCompiler) {
  const Ended ended = explain(briefly(sums("tuned")), {"--solution", "tuned"});
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(ended.out, HasSubstr("no plugin reported compiling"));
  EXPECT_THAT(ended.out, Not(HasSubstr("vectorised")));
}

TEST_F(Explain, ReplacesNoFileAndRefusesBadInput) {
  scratch_.write("out 1/add.s", "mine");
  ASSERT_EQ(explain(briefly(suite()), {"--solution", "add"}).status, 0);
  EXPECT_EQ(kept("add.s"), "mine");
  EXPECT_THAT(kept("add-2.s"), HasSubstr("<my_add>:"));
  EXPECT_EQ(run_assay({"explain", scratch_.path("s.yaml"), "--out", out_}).status, 2);
  EXPECT_EQ(run_assay({"explain", scratch_.path("s.yaml")}).status, 2);
  EXPECT_EQ(explain(briefly(suite()), {"--solution", "ad"}).status, 2);
  EXPECT_EQ(explain(briefly(suite()), {"--target", "sm_9"}).status, 2);
  EXPECT_FALSE(exists(out_));
}

TEST_F(Explain, WrapLetsPerfNameTheKernel) {
  if (!can_run_perf()) GTEST_SKIP() << "perf cannot record here";
  ASSERT_EQ(wrap("perf record -N -o samples", "", "500").status, 0);
  const Ended report =
      Program({{"perf", "report", "--stdio", "-i", scratch_.path("samples")}}).wait();
  EXPECT_THAT(report.out, ContainsRegex("add.c-[^ ]* +... my_add"));
}

TEST_F(Explain, WrapLetsValgrindCountTheKernelsCalls) {
#if !defined(__x86_64__)
  GTEST_SKIP() << "its flags are for x86-64";
#endif
  const Ended ended =
      wrap("valgrind --tool=callgrind --compress-strings=no --callgrind-out-file=calls",
           "-march=x86-64", "7");
  ASSERT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(read_file(scratch_.path("calls")), HasSubstr("cfn=my_add\ncalls=7 "));
}

}  // namespace
}  // namespace assay::test
