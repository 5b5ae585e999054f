#include <gmock/gmock.h>
#include <unistd.h>

#include <assay/library.hpp>
#include <assay/plugin.h>
#include <assay/solution.h>
#include <assay/tensor.hpp>

#include "draws.hpp"
#include "tests/plugins/backends/cpu/open_cpu.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/program.hpp"

namespace assay::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TrialOutcome check(const char* solution, const char* workload, const Value& params, uint64_t turn) {
  return expect_right({.workload = workload,
                       .params = params,
                       .solution = solution,
                       .threads = turn % 3 + 1,
                       .seed = turn});
}

void expect_skipped(const char* solution, Value::Map params, const char* reason) {
  params.emplace_back("m", 8);
  const TrialOutcome outcome =
      run_trial({.workload = "gemm", .params = params, .solution = solution});
  EXPECT_EQ(outcome.status, "skipped") << reason;
  EXPECT_THAT(outcome.message, HasSubstr(reason));
}

TEST(OpenBlas, MultipliesRandomShapesInEveryLayoutAndNamesItsKernel) {
  Draws draws(1);
  for (uint64_t turn = 0; turn < 30; ++turn) {
    Value params = draws.plain_gemm(draws.one_of({"f32", "f64"}));
    params.set("beta", draws.one_of({0.0, 1.0, -0.5}));
    if (turn % 4 == 0) params.set("m", 1);
    EXPECT_NE(check("openblas", "gemm", params, turn).details["kernel"].text(), "");
  }
}

TEST(OpenBlas, SkipsWhatBlasCannotExpress) {
  expect_skipped("openblas", {{"dtype", "bf16"}}, "no GEMM in bf16");
  expect_skipped("openblas", {{"acc_dtype", "f64"}}, "acc_dtype");
  expect_skipped("openblas", {{"activation", "relu"}}, "no activation");
  expect_skipped("openblas", {{"lda", int64_t{1} << 31U}}, "below 2^31");
}

#ifdef __x86_64__
TEST(OpenBlas, LeavesTheKernelOfAnUnknownProcessorUnlessTheUserAsksForIt) {
  const auto multiply = [] { return check("openblas", "gemm", Value::Map{{"m", 70}}, 1); };
  setenv("ASSAY_OPENBLAS_CORETYPE", "Prescott", 1);
  const TrialOutcome held = multiply();
  EXPECT_EQ(held.details["kernel"], "Prescott");
  EXPECT_THAT(held.warnings, Contains(HasSubstr("holds OpenBLAS to its Prescott kernel")));
  setenv("ASSAY_OPENBLAS_CORETYPE", "Pentium", 1);
  expect_skipped("openblas", {}, "no such kernel");

  // The library is now as it is on a processor that it does not know.
  setenv("ASSAY_OPENBLAS_CORETYPE", "Prescott", 1);
  multiply();
  unsetenv("ASSAY_OPENBLAS_CORETYPE");
  const TrialOutcome best = multiply();
  const std::string kernel = best.details["kernel"].text();
  if (__builtin_cpu_supports("avx512vl")) {
    EXPECT_EQ(kernel, "SkylakeX");
  } else {
    EXPECT_EQ(kernel, __builtin_cpu_supports("avx2") ? "Haswell" : "Sandybridge");
  }
  EXPECT_THAT(best.details["library"].text(), HasSubstr(kernel));
  EXPECT_THAT(best.warnings, ElementsAre());
}
#endif

Ended assay_with(const Words& environment, const Words& arguments) {
  return Program({assay_command(arguments), "", "", environment}).wait();
}

Ended both_with(const Words& environment) {
  const std::string suite =
      "{ceilings: false, threads: 2, measure: {iterations: 2, rounds: 1}, benchmarks: [{workload: "
      "gemm, params: {m: 200}, solutions: [openblas, onednn]}]}";
  return Program({assay_command({"run", "-", "--format", "json"}), suite, "", environment}).wait();
}

TEST(OpenBlas, IsFoundByTheNameThatFedoraGivesItsThreadedBuild) {
  const Library blas({"libopenblasp.so.0", "libopenblas.so.0"}, "install OpenBLAS");
  Dl_info threaded{};
  ASSERT_NE(dladdr(blas.require<void*>("openblas_get_config"), &threaded), 0);
  const Scratch folder;
  ASSERT_EQ(symlink(threaded.dli_fname, folder.path("libopenblasp.so.0").c_str()), 0);
  folder.write("libopenblas.so.0", "There, this name is the build without threads.");
  const Value result = both_with({"LD_LIBRARY_PATH=" + folder.path()}).result("openblas");
  EXPECT_EQ(result["status"], "ok") << result["message"].text();
}

TEST(CpuLibraries, RunTheirBestKernelsOnAllThreadsWhateverTheEnvironmentSays) {
  const Words spoiling{"OPENBLAS_CORETYPE=Prescott", "ONEDNN_MAX_CPU_ISA=SSE41",
                       "DNNL_MAX_CPU_ISA=SSE41",     "OMP_THREAD_LIMIT=1",
                       "OMP_MAX_ACTIVE_LEVELS=0",    "OMP_DYNAMIC=true"};
  const Ended clean = both_with({"OPENBLAS_CORETYPE="});
  const Ended spoilt = both_with(spoiling);
  const std::string findings = assay_with(spoiling, {"doctor"}).out;
  for (const char* name : {"openblas", "onednn"}) {
    const Value result = spoilt.result(name);
    EXPECT_EQ(result["status"], "ok") << result["message"].text();
    EXPECT_EQ(result["details"]["kernel"], clean.result(name)["details"]["kernel"]);
    EXPECT_EQ(result["details"]["library"], clean.result(name)["details"]["library"]);
    EXPECT_THAT(findings, HasSubstr(result["details"]["library"].text()));
  }
}

TEST(OneDnn, IsSkippedIfOpenMpWasLoadedWithFewerThreadsThanTheCaseHas) {
  const Value result =
      both_with({"LD_PRELOAD=libgomp.so.1", "OMP_THREAD_LIMIT=1"}).result("onednn");
  EXPECT_EQ(result["status"], "skipped");
  EXPECT_THAT(result["message"].text(), HasSubstr("OMP_THREAD_LIMIT"));
}

TEST(OneDnn, MultipliesRandomShapesWithABiasAndAnActivation) {
  Draws draws(2);
  for (uint64_t turn = 0; turn < 30; ++turn) {
    Value params = draws.plain_gemm("f32");
    const bool trans_b = params["trans_b"].flag();
    if (params[trans_b ? "n" : "k"].count() == 1) params.set("ldb", params[trans_b ? "k" : "n"]);
    if (params["alpha"].real() == 1 && draws.coin()) params.set("bias", "f32");
    params.set("activation", draws.one_of({"none", "relu", "gelu"}));
    EXPECT_NE(check("onednn", "gemm", params, turn).details["kernel"].text(), "");
  }
}

TEST(OneDnn, MultipliesI8ExactlyOrSaysThatItWouldSaturate) {
  const Value params = Value::Map{{"m", 40}, {"dtype", "i8"}};
  const TrialOutcome outcome =
      run_trial({.workload = "gemm", .params = params, .solution = "onednn"});
  if (outcome.status == "ok") return;
  EXPECT_EQ(outcome.status, "skipped") << outcome.message;
  EXPECT_THAT(outcome.message, HasSubstr("without VNNI"));
}

#ifdef __x86_64__
class CurrentLibraries : public testing::Test {
  void SetUp() override {
    if (IS_STRICT == 0 && access(PEERS_FOLDER, F_OK) != 0)
      GTEST_SKIP() << "packaging/install-peers gets them with micromamba";
  }
};

TEST_F(CurrentLibraries, MultiplyAndConvolve) {
  const std::string suite = R"(
ceilings: false
measure: {iterations: 1, rounds: 1}
x-shape: &shape {m: 24, n: 64, k: 256}
benchmarks:
  - {workload: gemm, params: {<<: *shape, m: [1, 24]}, solutions: [openblas, onednn]}
  - {workload: conv2d, params: {h: 9, c: 8, pad: 1}, solutions: [onednn]}
  - workload: gemm
    params:
      - {<<: *shape, alpha: 2, activation: [relu, gelu]}
      - {<<: *shape, b_dtype: [i8, i4], scale: [tensor, row, block]}
    solutions: [onednn]
)";
  // oneDNN has other kernels for each processor, and not all of them take every scale.
  const Words environment{"LD_LIBRARY_PATH=" PEERS_FOLDER, "ASSAY_ONEDNN_MAX_CPU_ISA=AVX2"};
  const Ended ended =
      Program({assay_command({"run", "-", "--format", "json"}), suite, "", environment}).wait();
  const Value results = ended.json()["results"];
  EXPECT_EQ(results.list().size(), 13) << ended.err;
  for (const Value& result : results.list()) {
    EXPECT_EQ(result["status"], "ok")
        << result["id"].text() << result["message"].otherwise("").text();
    EXPECT_THAT(result["details"]["library"].text(),
                testing::ContainsRegex("oneDNN 3|OpenBLAS 0.3.3"));
  }
}

TEST_F(CurrentLibraries, RunTheOperatorsOnRows) {
  for (const char* workload : {"rmsnorm", "softmax", "swiglu"}) {
    const Ended current =
        Program({.command = assay_command({"run", "--workload", workload, "--param", "rows=7",
                                           "--solution", "onednn", "--set", "ceilings=false",
                                           "--set", "measure.iterations=1", "--format", "json"}),
                 .environment = {"LD_LIBRARY_PATH=" PEERS_FOLDER}})
            .wait();
    EXPECT_EQ(current.result("onednn")["status"], "ok") << workload << ": " << current.err;
  }
}
#endif

TEST(OneDnn, RunsTheOperatorsOnRows) {
  const Value rows = Value::Map{{"rows", 7}, {"columns", 1003}};
  check("onednn", "softmax", rows, 1);
  check("onednn", "swiglu", rows, 2);
}

TEST(OneDnn, ConvolvesRandomShapes) {
  Draws draws(3);
  for (uint64_t turn = 0; turn < 30; ++turn) check("onednn", "conv2d", draws.conv2d("f32"), turn);
}

TEST(OneDnn, SkipsWhatItCannotExpress) {
  expect_skipped("onednn", {{"dtype", "f64"}}, "no f64");
  expect_skipped("onednn", {{"beta", 1.0}}, "no beta");
  expect_skipped("onednn", {{"factor_dim", "n"}}, "no factor");
  expect_skipped("onednn", {{"batch", 2}, {"k", 1}, {"ldb", 9}}, "one padded row");
}

TEST(OneDnn, ConvolvesUpToTheLimitsOfItsGeometryAndNamesThem) {
  constexpr int64_t limit = int64_t{1} << 31U;
  const auto expect_limit = [](Value params, const char* name, int64_t most, const char* reason) {
    params.set("h", 3);
    params.set(name, most);
    check("onednn", "conv2d", params, 0);
    params.set(name, most + 1);
    const TrialOutcome outcome =
        run_trial({.workload = "conv2d", .params = params, .solution = "onednn"});
    EXPECT_EQ(outcome.status, "skipped") << name;
    EXPECT_THAT(outcome.message, HasSubstr(reason));
  };
  expect_limit(Value::Map{{"r", 1}}, "stride", limit - 1, "a stride below 2^31");
  expect_limit(Value::Map{{"r", 1}}, "dilation", limit - 1, "a dilation below 2^31");
  expect_limit(Value::Map{{"r", 3}, {"dilation", 65535}}, "pad", 65535, "a pad below 2^16");
  const Value tall = Value::Map{{"h", limit - 2}, {"w", 1},   {"c", 1},     {"k", 1},
                                {"r", 1},         {"pad", 1}, {"stride", 4}};
  EXPECT_THAT(run_trial({.workload = "conv2d", .params = tall, .solution = "onednn"}).message,
              HasSubstr("padding, below 2^31"));
}

/// Calls `look` while the solution's GEMM is alive, after it has run.
template <class Look>
void during_gemm(const std::string& name, OpenCpu& cpu, const Look& look) {
  constexpr uint64_t side = 256;
  const Value params = with_defaults("gemm", Value::Map{{"m", side}});
  const Value facts = Value::Map{{"threads", 2}};
  std::array tensors{make_tensor("a", ASSAY_ROLE_IN, ASSAY_F32, {side, side}),
                     make_tensor("b", ASSAY_ROLE_IN, ASSAY_F32, {side, side}),
                     make_tensor("d", ASSAY_ROLE_OUT, ASSAY_F32, {side, side})};
  std::array<const Tensor*, 4> list{};
  for (size_t index = 0; index < tensors.size(); ++index) {
    tensors.at(index).buffer = cpu.allocate(side * side * sizeof(float));
    list.at(index) = &tensors.at(index);
  }
  const auto workspace = [](void* own, uint64_t bytes, assay_buffer** to, const assay_sink* sink) {
    return guarded(sink, [&] { *to = static_cast<OpenCpu*>(own)->allocate(bytes); });
  };
  const ValueView params_view(params);
  const ValueView facts_view(facts);
  const assay_job job{sizeof job,   &cpu,       params_view.get(), list.data(),
                      &cpu.backend, cpu.device, facts_view.get(),  workspace,
                      UINT64_MAX,   0};

  static const assay_host host{sizeof host, ASSAY_ABI_MAJOR, ASSAY_ABI_MINOR,
                               [](uint32_t, const char* text) { ADD_FAILURE() << text; },
                               [](const char*) -> const void* { return nullptr; }};
  const Library plugin({PLUGIN_FOLDER "/" + name + ".so"}, "build it");
  const auto enter = plugin.require<decltype(&assay_plugin_entry)>("assay_plugin_entry");
  const auto& gemm = *static_cast<const assay_solution*>(enter(&host)->table(ASSAY_SOLUTION, 0));
  const assay_operation* operation = nullptr;
  call(gemm.create, gemm.data, &job, ValueView(Value()).get(), &operation);
  call(operation->enqueue, operation->state);
  look();
  operation->destroy(operation->state);
}

TEST(CpuLibraries, RunOnTheDevicesCpusAndLeaveNoThreadBehind) {
  OpenCpu cpu(2);
  const auto own = living_threads();
  for (const char* name : {"openblas", "onednn", "openblas", "onednn"}) {
    SCOPED_TRACE(name);
    during_gemm(name, cpu, [&] {
      auto added = living_threads();
      for (const auto& thread : own) added.erase(thread.first);
      ASSERT_EQ(added.size(), 1);
      EXPECT_THAT(added.begin()->second, ElementsAre(cpu.cpu_of(1)));
      EXPECT_THAT(cpus_of(), ElementsAre(cpu.cpu_of(0)));
    });
    // A thread that has been joined stays listed for a moment.
    for (int wait = 0; wait < 5000 && living_threads() != own; ++wait) usleep(1000);
    EXPECT_EQ(living_threads(), own);
  }
}

}  // namespace
}  // namespace assay::test
