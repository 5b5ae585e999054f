#include "host/system/files.hpp"
#include "tests/tune/recordings.hpp"

namespace assay::test {
namespace {

class Import : public InScratch {
 protected:
  /// The problems of the suite that the text gives, as their ids show them.
  Words problems_of(const std::string& text) {
    scratch_.write("in", text);
    imported_ = assay({"import", "in"});
    EXPECT_EQ(imported_.status, 0) << imported_.err;
    scratch_.write("s.yaml", imported_.out);
    const Ended planned = assay({"run", "s.yaml", "--backend", "cpu", "--dry-run"});
    EXPECT_NE(planned.status, 2) << planned.err << imported_.out;
    Words problems;
    for (const std::string& id : split(planned.out, '\n'))
      add_once(problems, id.substr(0, id.find('/')));
    return problems;
  }
  void expect_notes(const Words& notes) const {
    for (const std::string& note : notes) {
      EXPECT_THAT(imported_.err, HasSubstr(note));
      EXPECT_THAT(imported_.out, HasSubstr(note));
    }
    EXPECT_EQ(split(imported_.err, '\n').size(), notes.size()) << imported_.err;
  }

  Ended imported_;
};

TEST_F(Import, TurnsColumnMajorBenchLinesIntoTheSameProductsInRowMajor) {
  const std::string lt =
      "hipblaslt-bench --api_method c -m 32 -n 16 -k 8 --lda 8 --ldb 12 --ldc 32 --ldd 40  "
      "--stride_a 0 "
      "--alpha 1.000000 --beta 0.000000 --transA T --transB N --batch_count 1 --scaleA 0 --a_type "
      "bf16_r "
      "--b_type bf16_r --c_type f32_r --d_type f32_r --bias_vector --bias_type f32_r "
      "--compute_type f32_r "
      "--solution_index -21 --activation_type gelu\n";
  EXPECT_THAT(
      problems_of(
          "epoch 1\n" + lt + lt +
          "./rocblas-bench -f gemm_strided_batched -r d --transposeA N --transposeB T -m 4 -n 5 -k "
          "6 "
          "--alpha -2 --beta 1 --lda 4 --ldb 5 --ldc 7 --stride_a 24 --stride_b 0 --batch_count 3\n"
          "./rocblas-bench -f gemv -r s -m 4 -n 4\n"
          "hipblaslt-bench -m 4 -n 4 -k 4 --a_type f6_r\n"
          "hipblaslt-bench -m 4 -n many\n"
          "hipblaslt-bench -m 1 -n 2 -k 3 --novel 1\n"),
      ElementsAre("gemm[activation=gelu,bias=f32,dtype=bf16,k=8,lda=12,ldd=40,m=16,n=32,out_dtype="
                  "f32,trans_b=true]",
                  "gemm[alpha=-2,batch=3,beta=1,dtype=f64,k=6,ldc=7,ldd=7,m=5,n=4,trans_a=true]",
                  "gemm[dtype=f16,k=3,m=2,n=1]"));
  EXPECT_THAT(imported_.out, HasSubstr("# line 2 and 1 more"));
  expect_notes({"line 4: the batch of B is packed", "line 5: left out, as \"gemv\"",
                "line 6: left out, as gemm has no type \"f6_r\"",
                "line 7: left out, as its n is \"many\"",
                "line 8: the option \"novel\" is ignored"});
}

TEST_F(Import, MakesUpNoCallFromLinesThatHoldNoneOrSeveral) {
  EXPECT_THAT(problems_of("hipblaslt-bench -m 1 -n 2 -k 3\rhipblaslt-bench -m 4 -n 5 -k 6\r\n"
                          "hipblaslt-bench --yaml calls.yaml\n"
                          "hipblaslt-bench -m 7 --transA T hipblaslt-bench -m 8\n"),
              ElementsAre("gemm[dtype=f16,k=3,m=2,n=1]", "gemm[dtype=f16,k=6,m=5,n=4]"));
  expect_notes({"line 3: left out, as with the option \"yaml\"",
                "line 4: left out, as it holds several calls"});
}

TEST_F(Import, ReadsTheTraceOfCublasLt) {
  const auto line = [](const std::string& level, const std::string& compute,
                       const std::string& beta) {
    return "[2026-01-01 10:00:00][cublasLt][7][" + level +
           "][cublasLtMatmul] A=0X1 Adesc=[type=R_32F rows=8 cols=32 ld=8] B=0X2 Bdesc=[type=R_32F "
           "rows=8 "
           "cols=16 ld=8] C=0X3 Cdesc=[type=R_32F rows=32 cols=16 ld=32] D=0X3 Ddesc=[type=R_32F "
           "rows=32 "
           "cols=16 ld=32] computeDesc=[scaleType=R_32F transa=OP_T computeType=" +
           compute + "] algo=[algoId=21] beta=" + beta + " outOfPlace=0\n";
  };
  EXPECT_THAT(problems_of(line("Api", "COMPUTE_64F", "0") +
                          line("Trace", "COMPUTE_32F_FAST_TF32 epilogue=EPILOGUE_RELU_BIAS", "0") +
                          line("Trace", "COMPUTE_32F", "?") +
                          line("Trace", "COMPUTE_32F epilogue=EPILOGUE_DGELU", "0")),
              ElementsAre("gemm[activation=relu,bias=f32,dtype=tf32,k=8,m=16,n=32,trans_b=true]",
                          "gemm[beta=1,k=8,m=16,n=32,trans_b=true]"));
  expect_notes(
      {"line 3: the log does not show beta", "line 4: left out, as gemm has nothing like"});
}

TEST_F(Import, KeepsNarrowTypesAndTheirScales) {
  const std::string lt = "hipblaslt-bench -m 32 -n 16 -k 64 ";
  EXPECT_THAT(
      problems_of(
          lt + "--transA T --a_type f8_fnuz_r --b_type bf8_r --scaleA 2 --scaleB\n" + lt +
          "--a_type i8_r --b_type i8_r --c_type i32_r --d_type i32_r --compute_type i32_r\n" + lt +
          "--transA T --a_type f4_r --scaleA 3 --scaleB 1\n" + lt + "-r f8_r\n" + lt +
          "--a_type f4_r\n" + lt + "--b_type f8_r\n"),
      ElementsAre(
          "gemm[a_scale=tensor,b_dtype=f8e4m3,dtype=f8e5m2,k=64,m=16,n=32,out_dtype=f16,scale=row]",
          "gemm[dtype=i8,k=64,m=16,n=32,trans_b=false]",
          "gemm[b_dtype=f4e2m1,dtype=f16,k=64,m=16,n=32,scale=block]"));
  expect_notes({"line 1: its fp8 is AMD's fnuz", "line 3: the scales of a matrix of 16 bits",
                "line 4: left out, as gemm has no output of \"f8e4m3\"",
                "line 5: left out, as its 4 bits", "line 6: left out, as its A and B"});

  EXPECT_THAT(
      problems_of(
          "[cublasLt][7][Trace][cublasLtMatmul] Adesc=[type=R_4F_E2M1 rows=64 cols=32 ld=64] "
          "Bdesc=[type=R_4F_E2M1 rows=64 cols=16 ld=64] Cdesc=[type=R_16BF rows=32 cols=16 ld=32] "
          "Ddesc=[type=R_16BF rows=32 cols=16 ld=32] computeDesc=[computeType=COMPUTE_32F "
          "transa=OP_T "
          "aScalePointer=0x1 bScalePointer=0x2 aScaleMode=VEC16_UE4M3 bScaleMode=VEC16_UE4M3] "
          "beta=0\n"),
      ElementsAre("gemm[dtype=f4e2m1,k=64,m=16,n=32,scale=block,scale_dtype=f8e4m3]"));
  EXPECT_THAT(problems_of(R"(GlobalParameters: {DataInitTypeBeta: 0}
BenchmarkProblems:
  - - {DataType: F8B8, DestDataType: b, HighPrecisionAccumulate: True, TransposeA: True, TransposeB: False, UseScaleAB: Vector}
    - BenchmarkFinalParameters: [{ProblemSizes: [{Exact: [32, 16, 1, 8]}]}]
)"),
              ElementsAre("gemm[b_dtype=f8e4m3,dtype=f8e5m2,k=8,m=16,n=32,scale=row]"));
}

TEST_F(Import, ExpandsTheSizesOfATensileConfig) {
  EXPECT_THAT(problems_of(R"(GlobalParameters: {DataInitTypeBeta: 0}
BenchmarkProblems:
  - - {OperationType: GEMM, DataType: h, HighPrecisionAccumulate: True, TransposeA: True, TransposeB: False, StridedBatched: False}
    - BenchmarkFinalParameters:
        - ProblemSizes:
            - Exact: [32, 16, 2, 8]
            - Range: [[4, 4, 4, 16], 0, [1], [64]]
  - - {OperationType: GEMM, DataType: z}
    - BenchmarkFinalParameters: [{ProblemSizes: [{Exact: [1, 1, 1, 1]}]}]
)"),
              ElementsAre("gemm[batch=2,dtype=f16,k=8,m=16,n=32,trans_b=true]",
                          "gemm[dtype=f16,k=64,m=4,n=4,trans_b=true]",
                          "gemm[dtype=f16,k=64,m=8,n=8,trans_b=true]",
                          "gemm[dtype=f16,k=64,m=16,n=16,trans_b=true]"));
  expect_notes(
      {"line 6 and 3 more: its arrays of pointers", "line 9: left out, as gemm has no type \"z\""});
}

std::string t1_file(const std::string& values, const Words& conditions) {
  Value::List list;
  for (const std::string& each : conditions) list.emplace_back(Value::Map{{"Expression", each}});
  return R"({"ConfigurationSpace": {"TuningParameters": [
      {"Name": "X", "Type": "int", "Values": ")" +
         values + R"(", "Default": 4},
      {"Name": "Y", "Type": "int", "Values": "[1, 2, 3]"}], "Conditions": )" +
         host::to_json(list) + R"j(},
    "Budget": [],
    "KernelSpecification": {"Language": "OpenCL", "KernelName": "blur", "KernelFile": "blur.cl",
      "LocalSize": {"X": "X"}, "GlobalSize": {"X": "ProblemSize[0] // Y"}, "ProblemSize": [96],
      "Arguments": [
        {"Name": "out", "Type": "float", "MemoryType": "Vector", "AccessType": "WriteOnly", "Size": 96},
        {"Name": "in", "Type": "float", "MemoryType": "Vector", "AccessType": "ReadOnly",
         "Size": "ProblemSize[0] + max(Y)", "FillType": "Constant", "FillValue": 2},
        {"Type": "int32", "MemoryType": "Scalar", "FillValue": 96}]}})j";
}

TEST_F(Import, MakesAValidSuiteOfAT1File) {
  scratch_.write("blur.cl", "");
  problems_of(
      t1_file("[1] + [2**i for i in range(1, 9) if i < 4] + list(range(8, 17, 8))", {"X / Y > 1"}));
  for (const char* part :
       {"X: [4, 1, 2, 8, 16]", "\"ceil_div(96 / Y, X)\"", "args: [out, in, \"i32:96\"]",
        "in: {role: in, dtype: f32, shape: [99], fill: {constant: 2}}"})
    EXPECT_THAT(imported_.out, HasSubstr(part));
  expect_notes({"\"X / Y > 1\", and its / is not", "no `reference`", "left out: Budget"});
  const Ended validated = assay({"validate", "s.yaml"});
  EXPECT_EQ(validated.status, 0) << validated.err;
}

TEST_F(Import, KeepsWhatPythonMeansByACondition) {
  scratch_.write("blur.cl", "");
  scratch_.write("k.c", "");
  for (const std::string condition :
       {"2 <= X * Y <= 6", "not X == 2 or Y % 2 and X > 4", "X // Y == 2 ** (Y - 1)",
        "-X ** 2 < -4", "X in (1, 8) and Y not in [2]", "(X if Y > 1 else 0) > min(Y, 2, X)",
        "X - Y - 1 > max(Y)"}) {
    problems_of(t1_file("[1, 2, 4, 8]", {condition}));
    // The same knobs and constraints, for a kernel that needs no OpenCL.
    scratch_.write("s.yaml",
                   "benchmarks:\n  - workload: vector_add\n    solutions:\n"
                   "      - name: k\n        source: k.c\n        entry: k\n" +
                       imported_.out.substr(imported_.out.find("        knobs:")));
    Words allowed;
    for (const std::string& id : split(assay({"run", "s.yaml", "--dry-run"}).out, '\n'))
      allowed.push_back(id.substr(id.rfind('[')));
    std::ranges::sort(allowed);
    const std::string python = condition.ends_with("max(Y)") ? "X - Y - 1 > 3" : condition;
    scratch_.write("p.py", "for X in 1, 2, 4, 8:\n for Y in 1, 2, 3:\n  if " + python +
                               ": print(f'[X={X},Y={Y}]')\n");
    EXPECT_EQ(allowed, split(shell("python3 p.py").out, '\n')) << condition;
  }
}

TEST_F(Import, RefusesAFileOfWhichItCanExpressNothing) {
  for (const auto& [text, fault] : std::vector<std::pair<std::string, const char*>>{
           {"hello", "no importer"},
           {"rocblas-bench -f axpy\n", "\"axpy\""},
           {"BenchmarkProblems: [", "line"},
           {t1_file("[1]", {}).substr(0, 200), "not a whole T1 file"},
           {t1_file("__import__('os')", {}), "it calls \"__import__\""},
           {t1_file("range(10**9)", {}), "over 100,000 values"}}) {
    scratch_.write("in", text);
    const Ended ended = assay({"import", "in", "--out", "s.yaml"});
    EXPECT_EQ(ended.status, 2) << text;
    EXPECT_THAT(ended.err, HasSubstr(fault));
    EXPECT_FALSE(exists(scratch_.path("s.yaml")));
  }
}

TEST_F(Import, SavesTheSuiteButReplacesNoFile) {
  scratch_.write("in", "rocblas-bench -f gemm -m 2\n");
  EXPECT_EQ(assay({"import", "in", "--out", "s.yaml"}).status, 0);
  EXPECT_EQ(read_file(scratch_.path("s.yaml")), assay({"import", "in"}).out);
  EXPECT_THAT(assay({"import", "in", "--out", "in"}).err, HasSubstr("is there already"));
}

}  // namespace
}  // namespace assay::test
