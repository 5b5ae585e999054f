// The patterns that an input gets when its workload states no fill, through the real program.
// ASSAY_TEST_SEEDS=N tries each with N seeds.
#include <cstdlib>

#include <gmock/gmock.h>

#include "tests/support/printing.hpp"
#include "tests/support/program.hpp"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// One source serves as the reference, where `real` is double, and as the kernel, where it is
/// float. Its function takes x, w, y, n and `flaw`, which is 0 in the reference and in the honest
/// kernel.
struct Example {
  std::string x = "shape: [n]";
  std::string w = "shape: [n]";
  std::string y = "shape: [n]";
  std::string pointers = "real* x, real* w, real* y";
  std::string body = "";
  std::string more = "";
  int n = 1000;

  /// For each flaw from 0 on, the status, and then the message or the coverage.
  Words outcomes(int flaws, uint64_t seed) const {
    const Scratch scratch;
    scratch.write(
        "f.c",
        "#include <assert.h>\n#include <stdint.h>\n#include <stdlib.h>\n#include <tgmath.h>\n"
        "#define EACH for (int i = 0; i < n; ++i)\nvoid f(" +
            pointers + ", int n, int flaw) { " + body + "; }\n");
    const auto call = [](const std::string& real, int flaw) {
      return "source: f.c, entry: f, flags: [-O1, -Dreal=" + real +
             "], args: [x, w, y, 'i32:n', 'i32:" + std::to_string(flaw) + "']}\n";
    };
    std::string suite = "seed: " + std::to_string(seed) +
                        "\nceilings: false\nwarmup: {iterations: 0, min_time: 0}\nmeasure: "
                        "{iterations: 2, rounds: 1}\n"
                        "workloads:\n- name: own\n  params: {n: " +
                        std::to_string(n) + "}\n  tensors:\n    x: {role: in, " + x +
                        "}\n    w: {role: in, " + w + "}\n    y: {role: out, " + y + "}\n  " +
                        more + "\n  reference: {" + call("double", 0) +
                        "benchmarks:\n- workload: own\n  solutions:\n";
    for (int flaw = 0; flaw <= flaws; ++flaw) {
      suite += "  - {name: flaw" + std::to_string(flaw) + ", " + call("float", flaw);
    }
    const Ended ended = run_assay({"run", scratch.write("suite.yaml", suite), "--format", "json"});
    if (ended.status == 2) throw std::runtime_error(ended.err);
    Words outcomes;
    for (int flaw = 0; flaw <= flaws; ++flaw) {
      const Value result = ended.result("flaw" + std::to_string(flaw));
      const Value& said =
          result["status"] == "ok" ? result["validation"]["coverage"] : result["message"];
      outcomes.push_back(result["status"].text() + " " + said.text());
    }
    return outcomes;
  }

  /// The honest kernel passes with this in its coverage, and each flaw from 1 on is wrong.
  void judge(const std::string& coverage, int flaws = 0) const {
    const char* seeds = std::getenv("ASSAY_TEST_SEEDS");
    for (uint64_t seed = seeds != nullptr ? std::stoull(seeds) : 1; seed > 0; --seed) {
      SCOPED_TRACE(body + ", seed " + std::to_string(seed));
      const Words said = outcomes(flaws, seed);
      EXPECT_THAT(said[0], AllOf(StartsWith("ok "), HasSubstr(coverage)));
      for (int flaw = 1; flaw <= flaws; ++flaw)
        EXPECT_THAT(said[flaw], StartsWith("wrong ")) << flaw;
    }
  }
};

const std::string fixed = "shape: [n], fill: {uniform: [-1, 1]}";

TEST(Stress, FullRangeIntegersShowAWrongSignOrWidth) {
  Example{.x = "dtype: u8, shape: [n]",
          .pointers = "uint8_t* x, real* w, real* y",
          .body = "EACH y[i] = w[i] * (flaw ? (int8_t)x[i] : x[i])"}
      .judge("; full-range integers", 1);
  Example words{
      .x = "dtype: u32, shape: [n]",
      .w = fixed,
      .y = "dtype: u32, shape: [n]",
      .pointers = "uint32_t* x, real* w, uint32_t* y",
      .body =
          "EACH y[i] = flaw == 1 ? (int32_t)x[i] / 2 : flaw == 2 ? (uint16_t)x[i] / 2 : x[i] / 2"};
  words.judge("; full-range integers", 2);
  EXPECT_THAT(
      words.outcomes(1, 1)[1],
      HasSubstr("(with full-range integers in x, for which the workload states no `fill`)"));
  words.x += ", fill: {uniform: [0, 100]}";
  EXPECT_THAT(words.outcomes(2, 1), testing::Each("ok every element"));
}

TEST(Stress, PlantedExtremesShowASearchOfPartOfARow) {
  const std::string search = R"(
      int from = flaw == 1 ? n / 2 : 0, to = flaw == 2 ? n / 2 : flaw == 3 ? n - 1 : n;
      *y = from;
      for (int i = from; i < to; ++i) {
        if (BETTER && (flaw != 4 || i < n / 4 || i >= n * 3 / 4)) *y = i;
      })";
  for (const auto& [x, type, better] : {std::tuple{"dtype: f32", "real", "x[i] > x[*y]"},
                                        {"dtype: f32", "real", "x[i] < x[*y]"},
                                        {"dtype: u8", "uint8_t", "x[i] > x[*y]"},
                                        {"dtype: u8", "uint8_t", "x[i] < x[*y]"}}) {
    Example{.x = x + std::string(", shape: [n]"),
            .w = fixed,
            .y = "dtype: i32, shape: []",
            .pointers = type + std::string("* x, real* w, int* y"),
            .body = "\n#define BETTER " + std::string(better) + search + " *y += 1"}
        .judge("; planted extremes", 4);
  }
}

TEST(Stress, TinyMagnitudesShowAMissingOrMisplacedEpsilon) {
  Example{.body = R"(
      real squares = 0;
      EACH squares += x[i] * x[i] / n;
      real root = flaw == 0 ? sqrt(squares + (real)1e-6) : sqrt(squares) + (flaw == 1 ? 0 : 1e-6);
      EACH y[i] = x[i] / root * w[i])",
          .more = "tolerance: {relative: 1%}"}
      .judge("; tiny magnitudes", 2);
}

TEST(Stress, PassesKernelsThatLoseDigitsOrTiesOnItsPatterns) {
  Example{.body = "EACH y[i] = (exp(x[i]) - 1) * w[i]"}.judge("; tiny magnitudes");
  Example{.y = "shape: []", .body = "*y = 0; EACH *y += x[i] * w[i]", .n = 30011}.judge(
      "; planted extremes");
  Example{.y = "dtype: i32, shape: [2]",
          .pointers = "real* x, real* w, int* y",
          .body = "y[0] = y[1] = 0; EACH ++y[x[i] + 1 < 1]",
          .n = 30011}
      .judge("; tiny magnitudes");
}

TEST(Stress, PassesKernelsOnPatternsWhereTheReferenceIsIllConditioned) {
  const std::string loosely = "full-range integers, loosely, as the reference is ill-conditioned";
  Example angles{.x = "dtype: i32, shape: [n]", .w = fixed, .pointers = "int* x, real* w, real* y"};
  for (const char* term :
       {"sin(x[i] * (real)0.01)", "cos(x[i] * (real)0.75)", "fmod((real)x[i], (real)256)"}) {
    angles.body = "EACH y[i] = " + std::string(term);
    angles.judge(loosely);
  }
  angles.y = "shape: []";
  angles.body = "*y = 0; EACH *y += w[i] * sin(x[i] * (real)0.01)";
  angles.judge(loosely);

  // The tolerance grows no more than it must, so a wrong sign or width still shows.
  Example{.x = "dtype: i32, shape: [n]",
          .w = fixed,
          .y = "dtype: i32, shape: [n]",
          .pointers = "int* x, real* w, int* y",
          .body = "EACH y[i] = (flaw ? (short)x[i] : x[i]) * (real)0.5"}
      .judge(loosely, 1);
  Example{.w = fixed, .body = "EACH y[i] = sin(pow(x[i], (real)6) * 3)"}.judge(
      "planted extremes, loosely");
}

TEST(Stress, HoldsPackedWordsToTheUsualToleranceThoughTheirLowBitsMatter) {
  for (const std::string activation : {"sum", "fmax(sum, 0)"}) {
    Example{.x = "dtype: u32, shape: [n, 16]",
            .w = "shape: [128], fill: {uniform: [-1, 1]}",
            .pointers = "uint32_t* x, real* w, real* y",
            .body = R"(EACH {
              real sum = 0;
              for (int k = 0; k < 128; ++k) {
                uint32_t word = x[16 * i + k / 8] & (flaw ? 0x7fffffff : 0xffffffff);
                sum += w[k] * (word >> k % 8 * 4 & 15);
              }
              y[i] = )" +
                    activation + "; }",
            .n = 200}
        .judge("; full-range integers", 1);
  }
}

TEST(Stress, DropsAPatternThatTheReferenceCannotTakeBeforeAKernelSeesIt) {
  const std::string no_integers = "no full-range integers, which the reference cannot take";
  // An index just past the end finds memory that is there, and one far past it does not.
  for (const auto& [dtype, type] : {std::pair{"u8", "uint8_t"}, {"u32", "uint32_t"}}) {
    Example{.x = "shape: [n], dtype: " + std::string(dtype),
            .pointers = type + std::string("* x, real* w, real* y"),
            .body = "EACH y[i] = w[x[i] + flaw]",
            .n = 128}
        .judge(no_integers, 1);
  }
  for (const char* body :
       {"EACH y[i] = x[i] * 3 / (real)3",
        "EACH { y[i] = 1; for (volatile uint64_t j = 0; j < abs(x[i]) * 1000ULL; ++j) {} }",
        "EACH { if (x[i] > 100) exit(0); y[i] = x[i]; }"}) {
    Example{.x = "dtype: i32, shape: [n]",
            .w = fixed,
            .pointers = "int* x, real* w, real* y",
            .body = body,
            .n = 16}
        .judge(no_integers);
  }
  for (const char* body : {"EACH y[i] = asin(x[i])", "EACH y[i] = exp(20 * x[i])",
                           "EACH { assert(x[i] <= 1); y[i] = x[i]; }"}) {
    Example{.w = fixed, .body = body}.judge("no planted extremes, which the reference cannot take");
  }
}

}  // namespace
}  // namespace assay::test
