// A suite names code, and what becomes of that code: when it runs, and where it is kept.
#include <sys/stat.h>

#include "host/system/files.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {
namespace {

/// Loading it leaves the file `loaded`.
constexpr const char* telltale = R"(#include <stdint.h>
#include <stdio.h>
__attribute__((constructor)) static void tell(void) { fclose(fopen("loaded", "w")); }
void add(const float* a, const float* b, float* c, int64_t n) {
  for (int64_t i = 0; i < n; ++i) c[i] = a[i] + b[i];
}
void twice(const double* x, double* y) { *y = 2 * *x; }
void mine(const float* x, float* y) { *y = 2 * *x; }
)";

const std::string adder = R"({name: mine, entry: add, args: [a, b, c, "i64:n"], )";

class SuiteCode : public testing::Test {
 protected:
  SuiteCode() {
    scratch_.write("add.c", telltale);
    // It notes each use of the compiler.
    chmod(scratch_
              .write("cc", "#!/bin/sh\necho \"$@\" >> '" + scratch_.path("compiled") +
                               "'\nexec cc \"$@\"\n")
              .c_str(),
          0755);
  }

  Invocation invocation(const Words& arguments) const {
    Words command{"sh", "-c", "umask 0; exec \"$@\"", "sh"};
    for (const std::string& word : assay_command(arguments)) command.push_back(word);
    return {command,
            "",
            scratch_.path(),
            {"XDG_CACHE_HOME=" + scratch_.path("cache"), "CC=" + scratch_.path("cc")}};
  }
  Ended assay(const Words& arguments) const { return Program(invocation(arguments)).wait(); }
  bool has(const std::string& name) const { return exists(scratch_.path(name)); }
  Words in_cache(const Words& tests) const {
    Words command{"find", scratch_.path("cache/assay")};
    command.insert(command.end(), tests.begin(), tests.end());
    return split(Program({command}).wait().out, '\n');
  }

  Scratch scratch_;
};

TEST_F(SuiteCode, IsNeitherCompiledNorLoadedByValidateOrADryRun) {
  ASSERT_EQ(Program({{"cc", "-shared", "-fPIC", "add.c", "-o", "built.so"}, "", scratch_.path()})
                .wait()
                .status,
            0);
  scratch_.write("s.yaml", briefly(R"(workloads:
  - name: twice
    tensors: {x: {role: in, shape: [1]}, y: {role: out, shape: [1]}}
    reference: {source: add.c, entry: twice, args: [x, y]}
benchmarks:
  - {workload: twice, solutions: {name: mine, source: add.c, entry: mine, args: [x, y]}}
  - {workload: vector_add, params: {n: 8}, solutions: )" +
                                   adder + "library: built.so}}\n"));
  for (const Words& arguments :
       std::vector<Words>{{"validate", "s.yaml"},
                          {"run", "s.yaml", "--dry-run"},
                          {"tune", "s.yaml", "--dry-run"},
                          {"run", "s.yaml", "--against", ".", "--dry-run"}}) {
    const Ended ended = assay(arguments);
    EXPECT_EQ(ended.status, 0) << ended.err;
    EXPECT_FALSE(has("compiled") || has("loaded")) << join(arguments, " ");
  }
  const Ended ended = assay({"run", "s.yaml"});
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_TRUE(has("compiled") && has("loaded"));
}

TEST_F(SuiteCode, AndItsNamesAndFlagsReachNoShell) {
  const std::string trap = "-$(touch sprung);`touch sprung` '";
  scratch_.write(trap + "/" + trap + ".c", telltale);
  scratch_.write(
      "s.yaml", briefly(sums(adder + "source: \"" + trap + "/" + trap + ".c\", include: \"" + trap +
                             "\", flags: \"-DUNUSED=$(touch sprung);touch sprung\"}")));
  const Ended ended =
      assay({"run", "s.yaml", "--set", "name=" + trap, "--set", "output.save=true"});
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(read_file(scratch_.path("compiled")), HasSubstr("=$(touch sprung);touch sprung"));
  EXPECT_FALSE(has("sprung") || has(trap + "/sprung"));
}

TEST_F(SuiteCode, IsCachedPrivatelyForRunsAtOnceAndCompiledAgainIfThatIsDamaged) {
  scratch_.write("s.yaml", briefly(sums(adder + "source: add.c, knobs: {A: [1, 2, 3]}}")));
  Invocation unlocked = invocation({"run", "s.yaml"});
  Program first(unlocked);
  unlocked.environment.emplace_back("ASSAY_LOCK_SCOPE=" + scratch_.path());
  EXPECT_EQ(Program(unlocked).wait().status, 0);
  EXPECT_EQ(first.wait().status, 0);
  EXPECT_THAT(in_cache({"-perm", "/077"}), ElementsAre());

  const auto compiles = [&] {
    scratch_.write("compiled", "");
    EXPECT_EQ(assay({"run", "s.yaml"}).status, 0);
    return read_file(scratch_.path("compiled")).find("unit.c") != std::string::npos;
  };
  EXPECT_FALSE(compiles());
  for (const std::string& file : in_cache({"-type", "f"})) {
    std::string bytes = read_file(file);
    bytes.back() ^= 1;
    host::write_file_atomically(file, bytes);
  }
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());
}

}  // namespace
}  // namespace assay::test
