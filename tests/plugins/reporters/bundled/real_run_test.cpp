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

  const auto written = [&](const char* name) { return read_file(scratch.path(name)); };
  EXPECT_EQ(occurrences(written("csv"), "\tok\t0\t"), 5);
  EXPECT_EQ(occurrences(written("csv"), "\tok\t1\t"), 5);
  EXPECT_THAT(written("csv"), testing::EndsWith("\twrong\t\t\t\r\n"));
  EXPECT_EQ(parsed(written("gbench"))["benchmarks"].list().size(), 2 + 4);
  EXPECT_THAT(written("junit"), HasSubstr(R"(tests="2" failures="1" errors="0")"));
  EXPECT_THAT(written("markdown"), HasSubstr("| `one_off` | **wrong** |"));
  EXPECT_EQ(occurrences(written("prometheus"), "\nassay_time_seconds{"), 1);
}

TEST(RealRun, CarriesAnAwkwardNameToEveryReporterAsText) {
  const Scratch scratch;
  const Words formats{"csv", "gbench", "json", "junit", "markdown", "prometheus", "table"};
  Words arguments;
  for (const std::string& format : formats)
    arguments.insert(arguments.end(), {"--format", format + ":" + scratch.path(format)});
  const std::string suite = briefly(R"(name: "<b>\"\n\e[2J\x9b")"
                                    "\n" +
                                    sums("tuned"));
  const Ended ended =
      Program(
          {assay_command(run_arguments(arguments)), suite, "", {"SLURMD_NODENAME=</b>\xff\033[2J"}})
          .wait();
  ASSERT_EQ(ended.status, 0) << ended.err;
  for (const std::string& format : formats) {
    std::string text = read_file(scratch.path(format));
    if (format == "csv") std::erase(text, '\r');
    EXPECT_TRUE(is_sanitized(text)) << text;
  }
  EXPECT_EQ(read_by({"jq", "-j", ".run | .suite, .machine.name", scratch.path("json")}),
            "<b>\"\n\033[2J\u009b</b>\ufffd\033[2J");
  EXPECT_THAT(read_by({"xmllint", "--xpath", "string(/*/@name)", scratch.path("junit")}),
              HasSubstr(R"(<b>"\x0a\x1b[2J\xc2\x9b)"));
}

}  // namespace
}  // namespace assay::test
