// Workloads that a suite defines, through the real program.
#include <gmock/gmock.h>

#include "host/system/files.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/program.hpp"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

/// A workload of an input x and an output y. Its C is the body of a loop over i, below n.
struct Suite {
  std::string params = "{n: 100}";
  std::string x = "shape: [n]";
  std::string y = "role: out, shape: [n]";
  std::string more = "";
  std::string reference = "y[i] = 2 * x[i]";
  std::string kernel = "y[i] = 2 * x[i]";
  std::string type = "float";
  std::string entry = "";
};

class OwnWorkload : public testing::Test {
 protected:
  static std::string function(const std::string& type, const std::string& body) {
    return "#include <math.h>\nvoid f(" + type + "* x, " + type +
           "* y, long n) { for (long i = 0; i < n; ++i) { " + body + "; } }\n";
  }

  /// The definition starts on line 5, with x on line 8 and `more` on line 10.
  std::string write(const Suite& suite) const {
    const bool is_real = suite.type == "float" || suite.type == "double";
    scratch.write("reference.c", function(is_real ? "double" : suite.type, suite.reference));
    scratch.write("kernel.c", function(suite.type, suite.kernel));
    const std::string call = ".c, entry: f, args: [x, y, 'i64:n']}";
    return scratch.write(
        "suite.yaml",
        brief + "workloads:\n- name: own\n  params: " + suite.params + "\n  tensors:\n" +
            "    x: {role: in, " + suite.x + "}\n    y: {" + suite.y + "}\n  " + suite.more + "\n" +
            (suite.reference.empty() ? "" : "  reference: {source: reference" + call) +
            "\nbenchmarks:\n- workload: own\n  solutions: [{name: mine, source: kernel" + call +
            "]\n  " + suite.entry + "\n");
  }

  static Value run_file(const std::string& path) {
    const Ended ended = run_assay({"run", path, "--format", "json"});
    if (ended.status == 2) throw std::runtime_error(ended.err);
    return ended.result("mine");
  }
  Value run(const Suite& suite) const { return run_file(write(suite)); }

  /// The status, and after it the message.
  std::string outcome(const Suite& suite) const {
    const Value result = run(suite);
    return std::string(trim(result["status"].text() + " " + result["message"].text()));
  }

  std::string refusal(const Suite& suite) const {
    const Ended ended = run_assay({"validate", write(suite)});
    return ended.status == 2 ? ended.err : "accepted";
  }

  void write_npy(const std::string& header, const std::string& data, char version = 1) const {
    std::string length(version == 1 ? 2 : 4, '\0');
    length[0] = static_cast<char>(header.size() + 1);
    scratch.write("x.npy", "\x93NUMPY" + std::string{version, 0} + length + header + "\n" + data);
  }

  const std::string brief =
      "ceilings: false\nwarmup: {iterations: 0, min_time: 0}\nmeasure: {iterations: 3, rounds: "
      "1}\n";
  Scratch scratch;
};

template <class Element>
std::string bytes_of(const std::vector<Element>& elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element)};
}

std::string header(const std::string& type, const std::string& shape, const char* order = "False") {
  return "{'descr': '" + type + "', 'fortran_order': " + order + ", 'shape': (" + shape + "), }";
}

TEST(SoftmaxExample, PassesItsHonestKernelsAndFailsTheOneWithoutAMaximum) {
  const std::string suite = SOURCE_FOLDER "/examples/softmax/softmax.yaml";
  const Ended ended =
      run_assay({"run", suite, "--preset", "quick", "--set", "ceilings=false", "--format", "json"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_EQ(ended.result("three_passes")["validation"]["verdict"], "passed");
  EXPECT_EQ(ended.result("no_maximum")["status"], "wrong");
#ifdef HAS_OPENCL
  EXPECT_EQ(ended.result("online")["validation"]["verdict"], "passed");
#endif
  EXPECT_THAT(read_file(SOURCE_FOLDER "/docs/own-workloads.md"),
              HasSubstr(ended.result("no_maximum")["message"].text()));
}

TEST_F(OwnWorkload, TakesEachKindOfParameterAndCountsItsWork) {
  const Value result =
      run({.params = "{rows: 3, n: rows * 1Ki, top: 0.5, wide: false, dtype: F32, out: dtype}",
           .x = "shape: [rows, n / rows], fill: {uniform: [-top, top]}",
           .y = "role: out, dtype: out, shape: [n]",
           .more = "flops: 'wide ? 2 * n : n'",
           .reference = "y[i] = fabs(x[i]) <= 0.25 ? x[i] : NAN",
           .kernel = "y[i] = x[i]",
           .type = "double",
           .entry = "params: {rows: 2, top: 0.25, wide: true, dtype: f64}"});
  EXPECT_EQ(result["id"], "own[dtype=f64,n=2048,rows=2,top=0.25,wide=true]/cpu:0/mine");
  EXPECT_EQ(result["validation"]["verdict"], "passed") << result["message"].text();
  EXPECT_EQ(result["work"]["flops"], 4096);
  EXPECT_EQ(result["work"]["read_bytes"], 8 * 2048);
  EXPECT_EQ(result["work"]["write_bytes"], 8 * 2048);
  const Value work = run({.more = "bytes: 1KiB + n"})["work"];
  EXPECT_EQ(work["read_bytes"].count() + work["write_bytes"].count(), 1124);
}

TEST_F(OwnWorkload, WithoutAReferenceIsTimedAndNeverPassed) {
  const Value result = run({.reference = "", .kernel = "y[i] = 0"});
  EXPECT_EQ(result["status"], "ok");
  EXPECT_EQ(result["validation"]["verdict"], "not_run");

  scratch.write("idle.c", "void idle(void) {}");
  const Value bare = run_file(scratch.write(
      "bare.yaml", brief + "workloads: [{name: own}]\nbenchmarks: [{workload: own, solutions: "
                           "[{name: mine, source: idle.c, entry: idle}]}]"));
  EXPECT_EQ(bare["status"], "ok");
  EXPECT_EQ(bare["validation"]["verdict"], "not_run");
}

TEST_F(OwnWorkload, RestoresAnInOutTensorAndRefusesAToleranceThatHidesItsChange) {
  Suite suite{.y = "role: in_out, shape: [n], fill: {uniform: [1, 2]}",
              .reference = "y[i] += x[i] / 1000",
              .kernel = "y[i] += x[i] / 1000"};
  EXPECT_EQ(outcome(suite), "ok");
  suite.kernel = "";
  EXPECT_THAT(outcome(suite), HasSubstr("wrong y["));
  suite.more = "tolerance: {relative: 1%}";
  EXPECT_THAT(outcome(suite), AllOf(HasSubstr("failed "), HasSubstr("does nothing would pass")));
}

TEST_F(OwnWorkload, ComparesIntegersExactlyAndSeesOneThatIsUnwritten) {
  const std::string body = "y[i] = x[i] >= 0 && x[i] < n ? (1L << 60) + x[i] : 0; y[7] = -1";
  Suite suite{.params = "{n: 100, dtype: i64}",
              .x = "shape: [n], fill: {uniform: [0, n - 1]}",
              .reference = body,
              .kernel = "y[i] = (1L << 60) + x[i]; y[7] = -1",
              .type = "long"};
  EXPECT_EQ(outcome(suite), "ok");
  suite.kernel = "y[i] = (1L << 60) + x[i] + (i == 5); y[7] = -1";
  EXPECT_THAT(outcome(suite),
              AllOf(HasSubstr("wrong y[5] is 11529"), HasSubstr("1 of 100 is off")));
  suite.more = "tolerance: {absolute: 1}";
  suite.kernel += "; y[9] = (1L << 60) + x[9]";
  EXPECT_EQ(outcome(suite), "ok");
  suite.more = "";
  suite.kernel = "if (i != 7) y[i] = (1L << 60) + x[i]";
  EXPECT_THAT(outcome(suite), HasSubstr("y[7] is 0, expected exactly -1"));
  suite.reference = "if (i != 3) y[i] = x[i]";
  EXPECT_THAT(outcome(suite), AllOf(HasSubstr("failed "), HasSubstr("f left y[3] unwritten")));
}

TEST_F(OwnWorkload, HoldsAnIndexBesideARealToEqualityAndAllowsAThirdOutputOfZero) {
  scratch.write("top.cpp", R"(#include <algorithm>
    template <class Real, int Off> void top(const Real* x, Real* y, int* at, int* errors) {
      const Real* found = std::max_element(x + 900, x + 1000);
      *y = *found, *at = found - x + Off, *errors = 0;
    })");
  const auto run_with = [&](const std::string& entry) {
    return run_file(scratch.write("top.yaml", brief + R"(
workloads:
- name: top
  tensors:
    x: {role: in, shape: 1000}
    y: {role: out, shape: []}
    at: {role: out, dtype: i32, shape: []}
    errors: {role: out, dtype: i32, shape: []}
  reference: {source: top.cpp, entry: "top<double, 0>", args: &args [x, y, at, errors]}
  tolerance: {relative: 1%}
benchmarks:
- workload: top
  solutions: [{name: mine, source: top.cpp, args: *args, entry: )" +
                                                  entry + "}]"));
  };
  EXPECT_EQ(run_with("'top<float, 0>'")["status"], "ok");
  EXPECT_THAT(run_with("'top<float, 1>'")["message"].text(), HasSubstr("expected exactly 9"));
}

TEST_F(OwnWorkload, BlamesAReferenceThatIsAtFaultEvenIfTheKernelDoesTheSame) {
  for (const auto& [body, fault] : {std::pair{"if (i != 9) y[i] = x[i]", "f left y[9] unwritten"},
                                    {"y[i] = sqrt(x[i])", "f gave NaN for y["},
                                    {"y[i] = 0", "gives only zeros"}}) {
    EXPECT_THAT(outcome({.reference = body, .kernel = body}),
                AllOf(HasSubstr("failed "), HasSubstr("suite.yaml:11:14: "), HasSubstr(fault)));
  }
  EXPECT_THAT(outcome({.reference = "y[i] = y[n] = 1"}), HasSubstr("f wrote outside y"));
}

TEST_F(OwnWorkload, CompilesItsReferenceOnlyToCheckAndNeverRunsAStaleOne) {
  const Suite broken{.reference = "y[i] = missing"};
  EXPECT_EQ(refusal(broken), "accepted");
  EXPECT_THAT(outcome(broken), AllOf(HasSubstr("failed "), HasSubstr("reference.c:2:")));

  const Suite scaled{.reference = "\n#include \"scale.h\"\ny[i] = SCALE * x[i]"};
  scratch.write("scale.h", "#define SCALE 2\n");
  EXPECT_EQ(outcome(scaled), "ok");
  scratch.write("scale.h", "#define SCALE 3\n");
  EXPECT_THAT(outcome(scaled), HasSubstr("wrong y[0]"));
}

TEST_F(OwnWorkload, ByDefaultSeesZerosAmongAnswersOfVeryDifferentSizes) {
  Suite suite{.x = "shape: [n], fill: {uniform: [-20, 20]}",
              .reference = "y[i] = exp(x[i])",
              .kernel = "y[i] = expf(x[i])"};
  EXPECT_EQ(run_assay({"run", write(suite)}).status, 0);
  suite.kernel = "y[i] = x[i] < 0 ? 0 : expf(x[i])";
  EXPECT_THAT(run_assay({"run", write(suite)}).err, HasSubstr("wrong: "));
}

TEST_F(OwnWorkload, RefusesAToleranceThatZerosWouldPass) {
  EXPECT_THAT(refusal({.more = "tolerance: {relative: 100%}"}),
              HasSubstr("suite.yaml:10:25: relative: at 100% or more an output of zeros"));
  EXPECT_THAT(
      refusal({.y = "role: out, dtype: u8, shape: [n]", .more = "tolerance: {absolute: 255}"}),
      HasSubstr("suite.yaml:10:25: absolute: no u8 is larger"));
  EXPECT_THAT(
      outcome({.more = "tolerance: {absolute: 2}"}),
      AllOf(HasSubstr("failed "), HasSubstr("suite.yaml:10:14: tolerance: an output of zeros"),
            HasSubstr("make the tolerance smaller")));
  const std::string near = "y[i] = 2.01f * x[i]";
  EXPECT_EQ(outcome({.more = "tolerance: {relative: 1%}", .kernel = near}), "ok");
  EXPECT_THAT(outcome({.more = "tolerance: {relative: 0.4%}", .kernel = near}), HasSubstr("wrong"));
}

TEST_F(OwnWorkload, GivesAConstantExactlyAndVariesItOnlyWhenAsked) {
  Suite suite{.x = "shape: [n], fill: {constant: 1.5}", .kernel = "y[i] = 3"};
  const Value trusted = run(suite);
  EXPECT_EQ(trusted["status"], "ok");
  EXPECT_THAT(trusted["warnings"].list().at(0).text(), HasSubstr("add `vary: 10%`"));
  suite.kernel = "if (y[0] == 3 && y[n - 1] == 3) return; y[i] = 3";
  EXPECT_THAT(outcome(suite),
              AllOf(HasSubstr("wrong "), HasSubstr("kept the wrong value that was planted")));

  suite.x = "shape: [n], fill: {constant: 1.5, vary: 10%}";
  suite.kernel = "y[i] = 3";
  EXPECT_THAT(outcome(suite), HasSubstr("wrong y[0] is 3"));
  suite.kernel = suite.reference;
  const Value honest = run(suite);
  EXPECT_EQ(honest["status"], "ok");
  EXPECT_THAT(honest["warnings"].list(), IsEmpty());
}

TEST_F(OwnWorkload, ReadsNpyInEachVersionByteOrderAndOrderOfAxes) {
  Suite suite{.params = "{n: 6}",
              .x = "shape: [2, 3], fill: {file: x.npy}",
              .reference = "y[i] = x[i]",
              .kernel = "y[i] = i + 1"};
  const std::string rows = bytes_of<float>({1, 2, 3, 4, 5, 6});
  for (const char version : {'\1', '\2', '\3'}) {
    write_npy(header("<f4", "2, 3"), rows, version);
    EXPECT_EQ(outcome(suite), "ok");
  }
  write_npy(header("<f4", "2, 3", "True"), bytes_of<float>({1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(outcome(suite), "ok");
  const std::string backwards = bytes_of<float>({6, 5, 4, 3, 2, 1});
  write_npy(R"({"shape":(2L,3L),"fortran_order":False,"descr":">f4"})",
            {backwards.rbegin(), backwards.rend()});
  EXPECT_EQ(outcome(suite), "ok");

  suite.x += ", dtype: bf16";
  write_npy(header("<f4", "2, 3"), bytes_of<float>({1.001F, 2, 2.999F, 4, 5, 6}));
  EXPECT_EQ(outcome(suite), "ok");
  write_npy(header("<V2", "2, 3"),
            bytes_of<uint16_t>({0x3f80, 0x4000, 0x4040, 0x4080, 0x40a0, 0x40c0}));
  EXPECT_EQ(outcome(suite), "ok");
}

TEST_F(OwnWorkload, RefusesAnNpyThatIsNotTheTensor) {
  const Suite suite{.params = "{n: 3}", .x = "shape: [2, n], fill: {file: x.npy}"};
  const auto expect = [&](const std::string& fault) {
    EXPECT_THAT(refusal(suite), HasSubstr("suite.yaml:8:47: file: x.npy " + fault));
  };
  const std::string data(24, '\1');
  const std::string unusable = "has a header that cannot be used: ";
  for (const auto& [text, fault] : std::vector<std::pair<std::string, std::string>>{
           {header("<f4", "3, 2"), "has the shape [3, 2], and the tensor [2, 3]"},
           {header("<f4", "6,"), "has the shape [6]"},
           {header("<i4", "2, 3"), "holds int32, and the tensor is f32"},
           {header("<f4", "2, 4"), "is cut short"},
           {header("<f4", "2, 2"), "has more than one array"},
           {header("<f4", "4611686018427387904, 6"), unusable + "the sizes multiply"},
           {header("<f4", "2, -3"), unusable + "expected a size"},
           {header("|f4", "2, 3"), unusable + "its type \"|f4\" states no byte order"},
           {header("|O", "2, 3"), unusable + "no tensor has its type"},
           {"{'descr': '<f4', 'shape': (2, 3)}", unusable + "it needs"},
           {"{'descr': '<f4", unusable + "expected"}}) {
    write_npy(text, data);
    expect(fault);
  }
  write_npy(header("<f4", "2, 3"), data, 4);
  expect("has version 4.0");
  scratch.write("x.npy", read_file(scratch.path("x.npy")).substr(0, 30).replace(6, 1, "\2"));
  expect("is cut short in its header");
  scratch.write("x.npy", "1,2,3\n");
  expect("is not a .npy file");
}

TEST_F(OwnWorkload, NamesEachFaultOfItsDefinitionWithItsPlace) {
  for (const auto& [suite, fault] : std::vector<std::pair<Suite, std::string>>{
           {{.params = "{n: m, m: 1}"}, ":6:15: n: unknown type or earlier parameter \"m\""},
           {{.params = "{n: 1, dtype: bf61}"}, "did you mean \"bf16\""},
           {{.params = "{n: 64k}"}, "is ambiguous"},
           {{.params = "{n: 1, x: 2}"}, "x: that name has another meaning"},
           {{.x = "shpae: [n]"}, ":8:19: unknown key \"shpae\"; did you mean \"shape\"?"},
           {{.x = "shape: [m]"}, ":8:27: shape: unknown name \"m\""},
           {{.x = "shape: [ceil_div(n, 2)]"}, "put the expression in quotes"},
           {{.x = "shape: [n - 100]"}, "\"n - 100\" is 0; it must be at least 1"},
           {{.x = "shape: [n, 2^62]"}, "the sizes multiply"},
           {{.x = "shape: [n], fill: {uniform: [2, 1]}"}, "swap them"},
           {{.x = "shape: [n], fill: {constant: 1/3}"}, "divide in whole numbers"},
           {{.x = "shape: [n], dtype: f16, fill: {constant: 1e5}"}, "does not fit in f16"},
           {{.x = "shape: [n], dtype: u8, fill: {constant: 0.5}"}, "not a whole number"},
           {{.x = "shape: [n], fill: {constant: 1, file: x.npy}"}, "expected one of"},
           {{.x = "shape: [n], fill: {file: none.npy}"}, "there is no file"},
           {{.y = "role: output, shape: [n]"}, "unknown role \"output\""},
           {{.y = "role: in, shape: [n]"}, "it has nothing to check"},
           {{.y = "role: out, shape: [n], fill: {constant: 0}"}, "make its role in_out"},
           {{.more = "  z: {role: out, shape: [n]}"}, "it cannot write the output z"},
           {{.more = "flops: -n"}, "it must be at least 0"}}) {
    EXPECT_THAT(refusal(suite), HasSubstr(fault));
  }
}

}  // namespace
}  // namespace assay::test
