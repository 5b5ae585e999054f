// What `validate` says of a definition, and what its keys put into a result.
#include "desk.hpp"

namespace assay::test {
namespace {

TEST(OwnKeys, EveryFaultIsReportedAtOnceWithItsPosition) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"source: k.c, entry: f, flag: [-g]", "unknown key \"flag\"; did you mean \"flags\"?"},
      {"source: gone.c, entry: f", "there is no file"},
      {"source: k.txt, entry: f", "must end in .cu"},
      {"entry: f", "`source` is missing"},
      {"source: k.c", "`entry` is missing"},
      {"source: k.c, entry: 'f<4>'", "cannot be the name of a function"},
      {"source: k.c, entry: f, args: ['int:n']", "unknown scalar type \"int\""},
      {"source: k.c, entry: f, args: ['i32:m']", "unknown name \"m\""},
      {"source: k.c, entry: f, args: ['i32:device.thread']", "did you mean \"threads\"?"},
      {"source: k.c, entry: f, args: ['i32:2^31']", "2147483648 does not fit in i32"},
      {"source: k.c, entry: f, args: ['u32:-1']", "-1 does not fit in u32"},
      {"source: k.c, entry: f, args: ['f32:1e39']", "does not fit in f32"},
      {"source: k.c, entry: f, args: ['f32:1/n']", "divide in whole numbers"},
      {"source: k.c, entry: f, args: ['f16:1']", "takes no f16"},
      {"source: k.c, entry: f, args: [n]", "A scalar is written \"i32:n\""},
      {"source: k.c, entry: f, args: [workspace]", "give its bytes"},
      {"source: k.c, entry: f, args: [state]", "there is no `setup`"},
      {"source: k.c, entry: f, grid: [1]", "called once"},
      {"source: k.c, entry: f, include: [nowhere]", "there is no folder"},
      {"source: k.c, entry: f, flags: '-O2 -g'", "each flag by itself"},
      {"source: k.c, entry: f, synchronises: maybe", "true or false"},
      {"source: k.c, entry: f, tile: {size: [8, 8]}", "has no m and n"},
      {"source: k.c, entry: f, launches: [{entry: f}]", "put it into each launch"},
      {"source: k.c, library: k.txt, entry: f", "not both"},
      {"library: k.txt, entry: f, backend: opencl", "cpu, cuda or hip"},
      {"source: k.cl, entry: f, block: [64]", "`grid` is missing"},
      {"source: k.cu, entry: kernel", "a host function has neither"},
      {"source: k.cl, entry: f, block: [0], grid: [1]", "1 or more"},
      {"source: k.cl, entry: f, block: [1], grid: [1, 1, 1, 1]", "1 to 3 sizes"},
      {"source: k.cl, entry: f, block: [1], grid: [ceil_div(n, 2)]", "in quotes"},
      {"source: k.cl, entry: f, block: [1], grid: [1], args: [stream]", "only a host function"},
      {"source: k.cl, entry: f, block: [1], grid: [1], libraries: [m]", "is linked"},
      {"launches: [{source: k.c, entry: f}, {source: k.cl, entry: f, grid: 1, block: 1}]",
       "mixes"}};
  const Desk desk;
  for (const char* name : {"k.c", "k.cl", "k.txt"}) desk.write(name, "");
  desk.write("k.cu", "template <int N>\n__global__ void __launch_bounds__(64) kernel(float* a) {}");
  Words solutions;
  for (const auto& fault : faults) {
    solutions.push_back("name: s" + std::to_string(solutions.size()) + ", " + fault.first);
  }
  // The program shows only so many faults of one file.
  constexpr size_t at_once = 11;
  for (size_t first = 0; first < faults.size(); first += at_once) {
    const size_t end = std::min(first + at_once, faults.size());
    const Ended ended = desk.assay({"validate"}, {&solutions[first], solutions.data() + end});
    EXPECT_EQ(ended.status, 2);
    for (size_t at = first; at < end; ++at) {
      const std::string line = "suite.yaml:" + std::to_string(5 + at - first) + ":";
      EXPECT_THAT(split(ended.err, '\n'),
                  testing::Contains(AllOf(HasSubstr(line), HasSubstr(faults[at].second))));
    }
  }
}

TEST(OwnKeys, ValidatingNeedsNoCompilerAndTakesAHostFunctionInCuda) {
  Desk desk;
  desk.environment.emplace_back("CC=/nowhere/cc");
  desk.write("k.c", "not C at all");
  desk.write("k.cu", "// It launches the __global__ run(), below.\nvoid run() {}");
  const Ended ended = desk.assay(
      {"validate"}, {"name: c, source: k.c, entry: f", "name: cu, source: k.cu, entry: run"});
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_THAT(outcome(desk.result("source: k.c, entry: f")),
              Is("skipped", "the variable CC names no program"));
}

constexpr const char* scaled_product = R"(
void product(const float* a, const float* b, const float* c, float* d, int m, int n, int k,
             float alpha, double beta) {
  for (int i = 0; i < m * n; ++i) {
    float sum = 0;
    for (int p = 0; p < k; ++p) sum += a[i / n * k + p] * b[p * n + i % n];
    d[i] = alpha * sum + (c ? (float)beta * c[i] : 0);
  }
})";

TEST(OwnKeys, RealsOptionalTensorsTilesAndWorkspacesReachTheCodeAndTheResult) {
  Desk desk;
  desk.problem = "workload: gemm\n  params: {m: 9, n: 20, k: 16, alpha: -1.5, beta: [0, 0.5]}";
  desk.write("k.c", scaled_product);
  const std::string keys =
      "source: k.c, entry: product, knobs: {BM: 4}, workspace: 2KiB + 1kB + m, "
      "tile: {size: [BM, 2 * BM], split_k: 2}, args: [a, b, ";
  const std::string rest = ", d, 'i32:m', 'i32:n', 'i32:k', 'f32:alpha', 'f64:beta']";
  const Ended ended = desk.run({"name: mine, " + keys + "'c?'" + rest});
  EXPECT_THAT(outcomes(ended), testing::ElementsAre("ok", "ok"));
  const Value details = ended.result("mine")["details"];
  EXPECT_EQ(details["workspace_bytes"], Value(3057));
  EXPECT_EQ(details["tile"]["size"], Value(Value::List{4, 8}));
  EXPECT_EQ(details["tile"]["extent"], Value(Value::List{9, 20}));
  EXPECT_EQ(details["tile"]["split_k"], Value(2));

  EXPECT_THAT(outcomes(desk.run({"name: mine, " + keys + "c" + rest})),
              testing::ElementsAre(Is("failed", "may be absent \"c?\""), "ok"));
}

TEST(OwnKeys, AScalarThatDoesNotFitFailsItsCase) {
  Desk desk;
  desk.write("k.c", "void f(int n) {}");
  EXPECT_THAT(outcome(desk.result("source: k.c, entry: f, args: ['i32:n * 2^22']")),
              Is("failed", "4194304000 does not fit in i32"));
  desk.problem = "workload: gemm\n  params: {m: 4, alpha: 0.5}";
  EXPECT_THAT(outcome(desk.result("source: k.c, entry: f, args: ['i32:alpha']")),
              Is("failed", "0.5 is not an integer"));
}

}  // namespace
}  // namespace assay::test
