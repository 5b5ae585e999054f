// The reporters on the host's own stream, with their options as a user writes them.
#include "reports.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

TEST(RealRun, ReachesEveryReporterAtOnce) {
  const Scratch scratch;
  Words flags;
  for (const std::string format :
       {"csv,samples=true,separator=tab", "gbench", "junit", "markdown", "prometheus"})
    flags.insert(flags.end(), {"--format", format + ":" + scratch.path(split(format, ',')[0])});
  const Ended ended = run_suite(sums("tuned, one_off", "measure: {rounds: 2}"), flags);
  ASSERT_EQ(ended.status, 1) << ended.err;

  const auto written = [&](const char* name) { return host::read_file(scratch.path(name)); };
  EXPECT_EQ(occurrences(written("csv"), "\tok\t0\t"), 5);
  EXPECT_EQ(occurrences(written("csv"), "\tok\t1\t"), 5);
  EXPECT_THAT(written("csv"), testing::EndsWith("\twrong\t\t\t\r\n"));
  EXPECT_EQ(parsed(written("gbench"))["benchmarks"].list().size(), 2 + 4);
  EXPECT_THAT(written("junit"), HasSubstr(R"(tests="2" failures="1" errors="0")"));
  EXPECT_THAT(written("markdown"), HasSubstr("| `one_off` | **wrong** |"));
  EXPECT_EQ(occurrences(written("prometheus"), "\nassay_time_seconds{"), 1);
}

}  // namespace
}  // namespace assay::test
