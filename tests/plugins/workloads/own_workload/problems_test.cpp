// Checks, generators, chosen files, complex numbers, constraints and approximate solutions, through
// the real program.
#include <gmock/gmock.h>

#include "tests/support/printing.hpp"
#include "tests/support/program.hpp"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class AnyProblem : public testing::Test {
 protected:
  void code(const std::string& text) const {
    scratch_.write("f.c",
                   "#include <complex.h>\n#include <math.h>\n#include <stdio.h>\n#include "
                   "<stdlib.h>\n#define EACH for (int i = 0; i < n; ++i)\n" +
                       text);
  }
  /// A function of f.c, whose last argument is n.
  static std::string function(const std::string& entry, const std::string& args) {
    return "source: f.c, entry: " + entry + ", args: [" + args + ", 'i32:n']";
  }
  static std::string kernel(const std::string& entry, const std::string& args,
                            const std::string& more = "") {
    return "{name: " + entry + ", " + function(entry, args) + more + "}";
  }

  Ended assay(Words command) const {
    const std::string suite =
        "ceilings: false\nwarmup: {iterations: 0, min_time: 0}\nmeasure: {iterations: 3, rounds: "
        "1}\n" +
        (workload_.empty() ? "" : "workloads: [{name: own, " + workload_ + "}]\n") +
        "benchmarks: [{" + entry_ + ", solutions: [" + join(solutions_) + "]}]\n";
    command.push_back(scratch_.write("suite.yaml", suite));
    return run_assay(command);
  }
  Value::List results(Words more = {}) const {
    more.insert(more.begin(), {"run", "--format", "json"});
    const Ended ended = assay(more);
    if (ended.status == 2) throw std::runtime_error(ended.err);
    return ended.json()["results"].list();
  }
  /// For each case, the status and after it the message.
  Words outcomes() const {
    Words each;
    for (const Value& result : results())
      each.emplace_back(trim(result["status"].text() + " " + result["message"].text()));
    return each;
  }
  Words ids(Words more = {}) const {
    more.insert(more.begin(), {"run", "--dry-run"});
    return split(assay(more).out, '\n');
  }
  std::string refusal(Words more = {}) const {
    more.insert(more.begin(), "validate");
    const Ended ended = assay(more);
    return ended.status == 2 ? ended.err : "accepted";
  }
  static auto Is(const std::string& status, const std::string& part) {
    return AllOf(StartsWith(status), HasSubstr(part));
  }

  template <class Element>
  void save(const std::string& name, const std::string& type, const std::string& shape,
            const std::vector<Element>& elements, const std::string& order = "False") const {
    const std::string header =
        "{'descr': '" + type + "', 'fortran_order': " + order + ", 'shape': (" + shape + ")}\n";
    scratch_.write(name, "\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} +
                             header +
                             std::string(reinterpret_cast<const char*>(elements.data()),
                                         elements.size() * sizeof(Element)));
  }

  std::string workload_;
  std::string entry_ = "workload: own";
  Words solutions_;
  Scratch scratch_;
};

TEST_F(AnyProblem, ACheckPassesAnyOfTheTiedPlacesAndNoOther) {
  code(R"(
    void first(int* x, int* y, int n) { *y = 0; EACH if (x[i] > x[*y]) *y = i; }
    void last(int* x, int* y, int n) { *y = 0; EACH if (x[i] >= x[*y]) *y = i; }
    void least(int* x, int* y, int n) { *y = 0; EACH if (x[i] < x[*y]) *y = i; }
    void wild(int* x, int* y, int n) { *y = 1 << 28; }
    int check(int* x, int* y, int n) { EACH if (x[i] > x[*y]) return 7; return *y < 0; }
    int backwards(int* x, int* y, int n) { return *y < 0 || !check(x, y, n); })");
  const std::string tensors =
      "params: {n: 100}, tensors: {x: {role: in, dtype: i32, shape: [n], fill: {uniform: [0, 3]}}, "
      "y: {role: out, dtype: i32, shape: []}}, ";
  const std::string reference = "reference: {" + function("first", "x, y") + "}";
  const std::string check = "check: {" + function("check", "x, y") + "}";
  for (const char* entry : {"first", "last", "least", "wild"})
    solutions_.push_back(kernel(entry, "x, y"));
  for (const std::string& judges : {check, join({check, reference})}) {
    workload_ = tensors + judges;
    EXPECT_THAT(outcomes(), ElementsAre("ok", "ok", Is("wrong", "check returned 7"),
                                        Is("wrong", "crashed on this answer")));
  }
  solutions_ = {kernel("last", "x, y")};
  workload_ = tensors + reference;
  EXPECT_THAT(outcomes(), ElementsAre(StartsWith("wrong")));
  workload_ += ", check: {" + function("backwards", "x, y") + "}";
  EXPECT_THAT(outcomes(), ElementsAre(Is("failed", "refuses the reference's answer too")));
}

TEST_F(AnyProblem, ACheckGetsExtremesWithinTheDefaultRangeWhichShowASearchThatStopsShort) {
  const std::string functions = R"(
    void whole(T* x, int* y, int n) { *y = 0; EACH if (x[i] > x[*y]) *y = i; }
    void stops_short(T* x, int* y, int n) { whole(x, y, n - 1); }
    int check(WIDE* x, int* y, int n) {
      if (*y < 0 || *y >= n) return 1;
      EACH if (x[i] > x[*y]) return 2;
      EACH if (x[i] > MOST || x[i] < -MOST) return 3;
      return 0;
    })";
  solutions_ = {kernel("whole", "x, y"), kernel("stops_short", "x, y")};
  const auto outcomes_in = [&](const std::string& dtype, const std::string& macros) {
    code(macros + functions);
    workload_ = "params: {n: 1000}, tensors: {x: {role: in, dtype: " + dtype +
                ", shape: [n]}, y: {role: out, dtype: i32, shape: []}}, check: {" +
                function("check", "x, y") + "}";
    return outcomes();
  };
  EXPECT_THAT(outcomes_in("f32", "#define T float\n#define WIDE double\n#define MOST 1"),
              ElementsAre("ok", Is("wrong", "check returned 2")));
  EXPECT_THAT(outcomes_in("i32", "#define T int\n#define WIDE int\n#define MOST 100"),
              ElementsAre("ok", Is("wrong", "check returned 2")));
}

TEST_F(AnyProblem, ACheckThatAcceptsPoisonOrAnIdleKernelIsRefused) {
  workload_ =
      "params: {n: 100}, tensors: {x: {role: in, shape: [n]}, y: {role: out, shape: [n]}, z: "
      "{role: "
      "out, dtype: i32, shape: [n]}}, check: {" +
      function("check", "x, y, z") + "}";
  solutions_ = {kernel("copy", "x, y, z")};
  const auto with_check = [&](const std::string& refuses) {
    code(
        "void copy(float* x, float* y, int* z, int n) { EACH y[i] = x[i], z[i] = i; }\n"
        "int check(double* x, double* y, int* z, int n) { EACH if (" +
        refuses + ") return 1; return 0; }");
    return outcomes().at(0);
  };
  EXPECT_EQ(with_check("y[i] != x[i] || z[i] != i"), "ok");
  EXPECT_THAT(with_check("0"), Is("failed", "accepts poison"));
  EXPECT_THAT(with_check("fabs(y[i] - x[i]) > 0 || z[i] != i"), Is("failed", "NaN in all of y"));
  EXPECT_THAT(with_check("y[i] != x[i]"), Is("failed", "every bit set in all of z"));
  EXPECT_THAT(with_check("isnan(y[i]) || z[i] < 0"), Is("failed", "accepts outputs of zeros"));
  code(
      "void copy(float* x, float* y, int* z, int n) {}\nvoid check(double* x, double* y, int* z, "
      "int n) {}");
  EXPECT_THAT(outcomes(), ElementsAre(Is("failed", "returning an int")));
}

TEST_F(AnyProblem, ACheckSeesAnInOutTensorBeforeAndAfterAndLeavesOtherOutputsToTheReference) {
  code(R"(
    void flip(float* x, float* y, int n) { *y = x[0]; EACH x[i] = -x[i]; }
    void loses_y(float* x, float* y, int n) { flip(x, y, n); *y += 1; }
    void loses_x(float* x, float* y, int n) { flip(x, y, n); x[n / 2] = 0; }
    void reference(double* x, double* y, int n) { *y = x[0]; }
    int check(double* before, double* x, int n) { EACH if (x[i] != -before[i]) return 1; return 0; })");
  workload_ =
      "params: {n: 100}, tensors: {x: {role: in_out, shape: [n]}, y: {role: out, shape: []}}, "
      "check: {" +
      function("check", "x.input, x") + "}";
  solutions_ = {kernel("flip", "x, y"), kernel("loses_y", "x, y"), kernel("loses_x", "x, y")};
  EXPECT_THAT(refusal(), HasSubstr("it cannot see the output y"));
  workload_ += ", reference: {" + function("reference", "x, y") + "}";
  EXPECT_THAT(outcomes(), ElementsAre("ok", Is("wrong", "y[0] is"), Is("wrong", "returned 1")));
}

TEST_F(AnyProblem, ASolutionsRmsToleranceIsItsOwnAndIsShownWithItsError) {
  code(R"(
    static void product(float* a, float* b, float* d, int n, float levels) {
      EACH for (int j = 0; j < n; ++j) {
        float sum = 0;
        for (int k = 0; k < n; ++k) sum += rintf(a[i * n + k] * levels) / levels * b[k * n + j];
        d[i * n + j] = sum;
      }
    }
    void int8(float* a, float* b, float* d, int n) { product(a, b, d, n, 127); }
    void held(float* a, float* b, float* d, int n) { product(a, b, d, n, 127); }
    void int4(float* a, float* b, float* d, int n) { product(a, b, d, n, 7); }
    void spike(float* a, float* b, float* d, int n) { int8(a, b, d, n); d[77] += 1.2f; })");
  entry_ = "workload: gemm, params: {m: 64}";
  const std::string loose = ", tolerance: {rms: 1%}";
  solutions_ = {kernel("int8", "a, b, d", loose), kernel("held", "a, b, d"),
                kernel("int4", "a, b, d", loose), kernel("spike", "a, b, d", loose)};
  EXPECT_THAT(outcomes(), ElementsAre("ok", StartsWith("wrong"),
                                      Is("wrong", "%, above the rms tolerance of 1%"),
                                      Is("wrong", "that one error is over 32 times")));
  solutions_.resize(1);
  // Rounding to steps of 1/127 has an rms of 1/127/sqrt(12), and the inputs have one of 1/sqrt(3).
  const Value validation = results().at(0)["validation"];
  EXPECT_EQ(validation["rms_tolerance"], 0.01);
  EXPECT_NEAR(validation["rms_error"].real(), 1.0 / 254, 3e-4);
  for (const char* format : {"table", "markdown", "junit"}) {
    EXPECT_THAT(assay({"run", "--format", format}).out,
                testing::ContainsRegex("rms error 0\\.[34][0-9]*%[,;] tolerance 1%"))
        << format;
  }
  EXPECT_THAT(assay({"run", "--format", "csv"}).out, HasSubstr("validation.rms_error"));

  solutions_ = {kernel("int8", "a, b, d", ", tolerance: {rms: 100%}")};
  EXPECT_THAT(refusal(), HasSubstr("below 100%"));
  solutions_ = {kernel("int8", "a, b, d", ", tolerance: {relative: 1%}")};
  EXPECT_THAT(refusal(), HasSubstr("rms"));
}

TEST_F(AnyProblem, AnRmsToleranceThatTheWorkloadCannotApplyFailsTheCase) {
  code("void f(int* x, int* y, int n) { EACH y[i] = x[i]; }");
  workload_ =
      "params: {n: 100, dtype: i32}, tensors: {x: {role: in, shape: [n]}, y: {role: out, shape: "
      "[n]}}, reference: {" +
      function("f", "x, y") + "}";
  solutions_ = {kernel("f", "x, y", ", tolerance: {rms: 1%}")};
  EXPECT_THAT(outcomes(), ElementsAre(Is("failed", "cannot apply")));
}

TEST_F(AnyProblem, AComplexTransformIsHeldToItsMagnitudeOrItsNorm) {
  code(R"(
    #define DFT(sign) EACH { y[i] = 0; for (int k = 0; k < n; ++k) y[i] += x[k] * cexp(sign * 2 * M_PI * I * (i * k % n) / n); }
    void reference(double complex* x, double complex* y, int n) { DFT(-1) }
    void forward(float complex* x, float complex* y, int n) { DFT(-1) }
    void backward(float complex* x, float complex* y, int n) { DFT(1) })");
  solutions_ = {kernel("forward", "x, y"), kernel("backward", "x, y")};
  for (const std::string more : {"", ", tolerance: {relative: 0.1%}", ", tolerance: {rms: 1e-6}"}) {
    workload_ =
        "params: {n: 16, dtype: c64}, flops: 5 * n * log2(n), tensors: {x: {role: in, shape: [n], "
        "fill: normal}, y: {role: out, shape: [n]}}, reference: {" +
        function("reference", "x, y") + "}" + more;
    EXPECT_THAT(outcomes(), ElementsAre("ok", Is("wrong", "y["))) << more;
  }
  const Value result = results().at(0);
  EXPECT_EQ(result["work"]["flops"], 320);
  EXPECT_EQ(result["work"]["read_bytes"], 128);
  EXPECT_GT(result["validation"]["rms_error"].real(), 0);
}

TEST_F(AnyProblem, ComplexFilesAndConstantsKeepTheirPartsTogether) {
  save<float>("x.npy", "<c8", "2, 2", {0, 10, 2, 12, 1, 11, 3, 13}, "True");
  code(R"(
    void f(float complex* x, double complex* w, float* y, int n) {
      EACH y[i] = x[i] == i + (10 + i) * I && w[i] == 3;
    }
    void ones(double* y, int n) { EACH y[i] = 1; })");
  const auto with_type = [&](const std::string& dtype) {
    workload_ = "params: {n: x.shape0 * x.shape1}, tensors: {x: {role: in, dtype: " + dtype +
                ", fill: {file: x.npy}}, w: {role: in, dtype: c128, shape: [n], fill: {constant: "
                "3}}, y: {role: out, shape: [n]}}, reference: {" +
                function("ones", "y") + "}";
  };
  solutions_ = {kernel("f", "x, w, y")};
  with_type("c64");
  EXPECT_THAT(outcomes(), ElementsAre("ok"));
  with_type("f32");
  EXPECT_THAT(refusal(), HasSubstr("holds complex64, and the tensor is f32"));
}

TEST_F(AnyProblem, NormalInputsHaveTheirMeanDeviationAndTails) {
  code(R"(
    void f(float* x, float* y, int n) { *y = 1; }
    int check(double* x, double* y, int n) {
      double mean = 0, variance = 0, far = 0;
      EACH mean += x[i] / n, variance += pow(x[i] - 5, 2) / n, far += (fabs(x[i] - 5) > 4) / (double)n;
      return *y != 1 || fabs(mean - 5) > 0.1 || fabs(variance - 4) > 0.3 || fabs(far - 0.0455) > 0.01;
    })");
  const auto with_x = [&](const std::string& keys) {
    workload_ = "params: {n: 20000}, tensors: {x: {role: in, shape: [n], " + keys +
                "}, y: {role: out, shape: []}}, check: {" + function("check", "x, y") + "}";
  };
  solutions_ = {kernel("f", "x, y")};
  with_x("fill: {normal: [5, 2]}");
  EXPECT_THAT(outcomes(), ElementsAre("ok"));
  with_x("fill: {normal: [5, 0]}");
  EXPECT_THAT(refusal(), HasSubstr("standard deviation must be above 0"));
  with_x("dtype: i32, fill: normal");
  EXPECT_THAT(refusal(), HasSubstr("only a floating-point tensor can be normal"));
}

TEST_F(AnyProblem, GeneratedInputsAgreeWithEachOtherInEveryCall) {
  const std::string kernels = R"(
    void reference(double* x, int* p, double* moved, double* y, int n) { EACH y[i] = moved[i]; }
    void honest(float* x, int* p, float* moved, float* y, int n) {
      EACH if (moved[p[i]] != x[i]) abort();
      EACH y[p[i]] = x[i];
    }
    void keeps(float* x, int* p, float* moved, float* y, int n) {
      static float kept[500];
      static int calls;
      if (calls++ == 0) honest(x, p, moved, kept, n);
      EACH y[i] = kept[i];
    }
    void make(double* x, int* p, double* moved, unsigned seed, int n) { static int calls; ++calls;)";
  const auto with_generator = [&](const std::string& body) { code(kernels + body + "; }"); };
  workload_ =
      "params: {n: 500}, tensors: {x: {role: in, shape: [n]}, p: {role: in, dtype: i32, shape: "
      "[n], "
      "fill: &made {" +
      function("make", "x, p, moved, 'u32:seed'") +
      "}}, moved: {role: in, shape: [n], fill: *made}, y: {role: out, shape: [n]}}, reference: {" +
      function("reference", "x, p, moved, y") + "}";
  solutions_ = {kernel("honest", "x, p, moved, y"), kernel("keeps", "x, p, moved, y")};
  with_generator("EACH p[i] = (i + seed) % n, moved[p[i]] = x[i]");
  EXPECT_THAT(outcomes(), ElementsAre("ok", StartsWith("wrong")));
  solutions_.resize(1);
  with_generator("EACH p[i] = i");
  EXPECT_THAT(outcomes(), ElementsAre(Is("failed",
                                         "generator is at fault, and no kernel can be "
                                         "checked: make left moved[0] unwritten")));
  with_generator("p[n] = 1");
  EXPECT_THAT(outcomes(), ElementsAre(Is("failed", "wrote outside p")));
  workload_.replace(workload_.find("fill: *made"), 11, "fill: normal");
  EXPECT_THAT(refusal(), HasSubstr("it takes moved, which is not an earlier input"));
}

TEST_F(AnyProblem, OneEntrySweepsAFolderOfFilesOfDifferentSizes) {
  save<int>("sets/a.npy", "<i4", "3,", {0, 4, 2});
  save<int>("sets/494_bus.npy", "<i4", "5,", {6, 1, 1, 0, 3});
  scratch_.write("sets/notes.txt", "");
  code(
      "void f(int* at, float* x, float* y, int n) { EACH y[i] = x[at[i]]; }\n"
      "void reference(int* at, double* x, double* y, int n) { EACH y[i] = x[at[i]]; }");
  workload_ =
      "params: {set: a, n: at.size, width: at.max + 1}, tensors: {at: {role: in, dtype: i32, fill: "
      "{file: 'sets/{set}.npy'}}, x: {role: in, shape: [width]}, y: {role: out, shape: [n]}}, "
      "reference: {" +
      function("reference", "at, x, y") + "}";
  solutions_ = {kernel("f", "at, x, y")};
  entry_ = "workload: own, params: {set: {files: 'sets/*.npy'}}";
  EXPECT_THAT(
      ids(), ElementsAre("own[n=5,set=494_bus,width=7]/cpu:0/f", "own[n=3,set=a,width=5]/cpu:0/f"));
  EXPECT_THAT(outcomes(), ElementsAre("ok", "ok"));
  EXPECT_THAT(refusal({"--param", "set=b"}), HasSubstr("sets/b.npy"));
  EXPECT_THAT(refusal({"--param", "n=3"}), HasSubstr("the workload works it out"));

  const Words saved{"run", "--out", scratch_.path("run"), "--resume"};
  EXPECT_EQ(assay(saved).status, 0);
  save<int>("sets/a.npy", "<i4", "3,", {4, 4, 4});
  EXPECT_THAT(assay(saved).err, HasSubstr("a.npy"));
  entry_ = "workload: own, params: {set: {files: 'sets/*.mtx'}}";
  EXPECT_THAT(refusal(), HasSubstr("no path matches"));
}

TEST_F(AnyProblem, AWorkloadsConstraintsSkipTheProblemsThatBreakThem) {
  code("void f(float* y, int n) {}");
  workload_ =
      "params: {n: 8, k: 4}, constraints: [k < n, n == 2^log2(n)], tensors: {y: {role: in, shape: "
      "[n - k]}}";
  entry_ = "workload: own, params: {n: [4, 8, 12]}";
  solutions_ = {kernel("f", "y")};
  EXPECT_THAT(outcomes(), ElementsAre(Is("skipped", "k < n"), "ok", Is("skipped", "log2(n)")));
  EXPECT_THAT(assay({"run", "--dry-run"}).err, HasSubstr("skipped: the workload's constraint"));
  workload_ = "params: {n: 8}, constraints: m < n";
  EXPECT_THAT(refusal(), HasSubstr("constraints: unknown name \"m\""));
}

TEST_F(AnyProblem, ParamReplacesAParameterInEveryEntryThatHasIt) {
  code("void f(int n) {}");
  const std::string solution = "{name: f, source: f.c, entry: f, args: ['i32:n']}";
  workload_ = "params: {n: 8, k: 4}";
  entry_ = "workload: vector_add, params: {n: 5}, solutions: " + solution +
           "}, {workload: own, params: [{k: 1}, {k: 2}, {k: 3, n: 9}]";
  solutions_ = {solution};
  EXPECT_THAT(
      ids({"--param", "k=4Ki"}),
      ElementsAre("vector_add[n=5]/cpu:0/f", "own[k=4096,n=8]/cpu:0/f", "own[k=4096,n=9]/cpu:0/f"));
  EXPECT_THAT(ids({"--param", "k=1", "--param", "n=[2, 3]"}),
              ElementsAre("vector_add[n=2]/cpu:0/f", "vector_add[n=3]/cpu:0/f",
                          "own[k=1,n=2]/cpu:0/f", "own[k=1,n=3]/cpu:0/f"));
  EXPECT_THAT(refusal({"--param", "kk=1"}), HasSubstr("unknown parameter \"kk\""));
  EXPECT_THAT(refusal({"--param", "k=many"}), HasSubstr("--param k=many"));
}

}  // namespace
}  // namespace assay::test
