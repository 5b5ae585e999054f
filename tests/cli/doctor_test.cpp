#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

/// Such as "note: it is not installed; its mend".
std::string said_of(const std::string& subject, const Ended& ended) {
  Words lines;
  const Value document = ended.json();
  for (const Value& each : document["findings"].list()) {
    EXPECT_EQ(each["mend"] == "", each["severity"] == "ok") << each["subject"].text();
    if (each["subject"] == subject)
      lines.push_back(each["severity"].text() + ": " + each["message"].text() + "; " +
                      each["mend"].text());
  }
  return join(lines, "\n");
}

TEST(Doctor, SaysWhatIsMissingAndWhatWouldSpoilAMeasurement) {
  const Scratch root;
  root.write("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "powersave\n");
  root.write("sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq", "800000\n");
  const Ended ended =
      Program({assay_command({"doctor", "--format", "json", "--plugin-path", hostile_plugins()}),
               "",
               "",
               {"ASSAY_SYSTEM_ROOT=" + root.path(), "CUDA_LAUNCH_BLOCKING=1",
                "XDG_CACHE_HOME=/proc/none", "TOY_SENSORS=noisy_link"}})
          .wait();
  EXPECT_EQ(ended.status, 0) << ended.out;
  EXPECT_THAT(said_of("plugins", ended), HasSubstr("vector_add"));
  EXPECT_THAT(said_of("backend metal", ended),
              testing::StartsWith("note: it is not installed; it needs a plugin"));
  EXPECT_THAT(said_of("device cpu:0", ended),
              testing::ContainsRegex("^ok: .*warning: .*powersave"));
  EXPECT_THAT(said_of("device cpu:0", ended), HasSubstr("note: its retries is "));
  EXPECT_THAT(said_of("environment", ended),
              testing::StartsWith("warning: CUDA_LAUNCH_BLOCKING is set"));
  EXPECT_THAT(said_of("cache", ended), HasSubstr("XDG_CACHE_HOME"));
}

TEST(Doctor, FailsForAPluginThatIsRefusedOrAnInstallationThatLacksAPart) {
  const Ended refused =
      run_assay({"doctor", "--format", "json", "--plugin-path", hostile_plugins("unloadable")});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(said_of("plugin crashes", refused), testing::StartsWith("fault: "));

  const Scratch prefix;
  prefix.write("bin/.keep", "");
  Program({{"cp", build_folder() + "/bin/assay", prefix.path("bin")}}).wait();
  const Invocation doctor{{prefix.path("bin/assay"), "doctor", "--format", "json"}};
  EXPECT_THAT(said_of("assay", Program(doctor).wait()),
              testing::ContainsRegex("^fault: .*catalogue.yaml"));
  prefix.write("share/assay/catalogue.yaml",
               read_file(build_folder() + "/share/assay/catalogue.yaml"));
  const Ended bare = Program(doctor).wait();
  EXPECT_EQ(bare.status, 1);
  EXPECT_THAT(said_of("backend cpu", bare), testing::StartsWith("fault: it is not installed"));
  EXPECT_THAT(said_of("assay", bare),
              testing::ContainsRegex("fault: it lacks .*tuned.*gemm.*suites"));
  prefix.write("share/assay/catalogue.yaml", "a: [");
  EXPECT_THAT(said_of("assay", Program(doctor).wait()),
              testing::ContainsRegex("^fault: .*catalogue.yaml"));
}

TEST(Completion, OffersCommandsOptionsAndTheirValues) {
  const auto completed = [](Words words) {
    words.insert(words.begin(), {"complete", "--"});
    return join(split(run_assay(words).out, '\n'), " ");
  };
  EXPECT_EQ(completed({"t"}), "tune top");
  EXPECT_EQ(completed({"plugin", ""}), "new check");
  EXPECT_EQ(completed({"tune", "x.yaml", "--b"}), "--backend --budget");
  EXPECT_EQ(completed({"run", "--workload", "ge"}), "gemm");
  EXPECT_EQ(completed({"run", "--dry-run", "qu"}), "quick");
  EXPECT_EQ(completed({"run", "--out", ""}), "");
  EXPECT_EQ(completed({"wor"}), "");
  EXPECT_EQ(completed({"plugin", "new", "--lang", "c", "b"}), "backend");
  EXPECT_EQ(completed({"plugin", "new", "backend", ""}), "");
  EXPECT_EQ(completed({"run", "--workload", "=", "ge"}), "gemm");
}

TEST(PluginNew, RefusesABadNameAndAFolderThatHoldsSomething) {
  const Scratch scratch;
  scratch.write("taken/mine.c", "mine");
  for (const Words& words :
       {Words{"backend", "taken"}, Words{"backend", "My Plugin"}, Words{"backnd", "free"},
        Words{"workload", "gemm"}, Words{"backend", "free", "--lang", "rust"}}) {
    Words arguments{"plugin", "new"};
    arguments.insert(arguments.end(), words.begin(), words.end());
    EXPECT_EQ(Program({assay_command(arguments), "", scratch.path()}).wait().status, 2)
        << join(words);
  }
  EXPECT_EQ(files_in(scratch.path(), "").size() + files_in(scratch.path("taken"), "").size(), 2U);
}

}  // namespace
}  // namespace assay::test
