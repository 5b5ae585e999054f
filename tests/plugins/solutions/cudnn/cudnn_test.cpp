// Given a device's description instead of a device, the real cuDNN still checks descriptors and
// suggests engines. Only running them needs a card.
#include "plugins/solutions/cudnn/attention.hpp"
#include "plugins/solutions/cudnn/convolution.hpp"
#include "plugins/solutions/cudnn/engines.hpp"
#include "plugins/solutions/cudnn/row_operators.hpp"
#include "tests/plugins/backends/cuda/platform.hpp"
#include "tests/plugins/solutions/knobs/knob_space.hpp"

namespace assay::cudnn {
namespace {

using test::Refuses;
using testing::IsEmpty;
using testing::Not;

/// Every size differs from the others, so that cuDNN's own checks notice axes that changed places.
Value convolving(const char* dtype) {
  return Value::Map{{"batch", 2},    {"h", 19},     {"w", 23},     {"c", 32},
                    {"k", 48},       {"r", 3},      {"s", 5},      {"pad", 1},
                    {"dilation", 2}, {"stride", 2}, {"groups", 2}, {"dtype", dtype}};
}
std::vector<Value> attending(const char* dtype) {
  std::vector<Value> problems;
  for (const bool causal : {false, true}) {
    for (const int seq : {1, 100, 150}) {
      problems.emplace_back(Value::Map{{"batch", 3},
                                       {"heads", 4},
                                       {"kv_heads", 2},
                                       {"seq", seq},
                                       {"kv_seq", 150},
                                       {"head_dim", 64},
                                       {"causal", causal},
                                       {"dtype", dtype}});
    }
  }
  return problems;
}
/// With pages, lengths or both.
std::vector<Value> decoding() {
  std::vector<Value> problems;
  for (const auto& [page_size, min_kv_seq] : {std::pair{16, 150}, {0, 40}, {64, 40}}) {
    for (Value params : attending("bf16")) {
      if (params["seq"].count() == 150) continue;
      if (params["seq"].count() > 1) params.set("seq", 5);
      params.set("page_size", page_size);
      params.set("min_kv_seq", min_kv_seq);
      problems.push_back(params);
    }
  }
  return problems;
}
Value rows_of(const char* dtype) {
  return Value::Map{{"rows", 37}, {"columns", 1024}, {"dtype", dtype}};
}

/// The graph for the real workload's tensors.
Graph describe(const std::string& name, const Value& changes) {
  const Value params = test::with_defaults(name, changes);
  const assay_workload& workload = test::workload_named(name);
  const assay_problem* problem = nullptr;
  call(workload.pose, workload.data, ValueView(params).get(), &problem);
  std::vector<Tensor> tensors;
  for (const Tensor* tensor : listed(problem->tensors)) tensors.push_back(*tensor);
  problem->destroy(problem->state);
  if (name == "rmsnorm") return rmsnorm(params, tensors);
  if (name == "swiglu") return swiglu(params, tensors);
  return name == "conv2d" ? convolution(params, tensors) : attention(params, tensors);
}

TEST(Cudnn, AcceptsTheConvolutionsDescriptorsInEveryType) {
  for (const char* dtype : {"f32", "f64", "f16", "bf16"}) {
    EXPECT_NO_THROW(describe("conv2d", convolving(dtype))) << dtype;
  }
}

TEST(Cudnn, SkipsOnADriverForAnOlderCuda) {
  MockDriver& mock = test::use_mock_driver();
  test::devices_of("cuda");  // The backend would refuse a driver for CUDA 11 itself.
  mock.version = static_cast<int>(api().cudnnGetCudartVersion()) - 1000;
  const auto outcome = test::run_trial(
      {.workload = "conv2d", .params = convolving("f32"), .solution = "cudnn", .backend = "cuda"});
  EXPECT_EQ(outcome.status, "skipped");
  EXPECT_THAT(outcome.message, testing::HasSubstr("update the driver, or install cuDNN for CUDA"));
}

TEST(Cudnn, TellsMissingKernelsFromAFaultOfTheDevice) {
  EXPECT_THAT([] { check(CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH); },
              Refuses<Unavailable>("kernels for this card"));
  EXPECT_THAT([] { check(CUDNN_STATUS_EXECUTION_FAILED_CUDART); },
              Refuses<Failed>("EXECUTION_FAILED"));
}

#if CUDNN_VERSION >= 90800  // Earlier versions take no description.
Engines engines_of_an_h200(const Graph& problem, assay_dtype dtype) {
  // cuDNN offers the engines that it compiles at run time only if some libcuda is there.
  dlopen(ASSAY_CUDA_STUB, RTLD_NOW);
  constexpr std::string_view h200 = R"({"deviceVer": 900, "deviceName": "NVIDIA H200",
    "multiProcessorCount": 132, "warpSize": 32, "maxSharedMemoryPerBlock": 49152,
    "maxSharedMemoryPerBlockOptin": 232448, "reservedSharedMemoryPerBlock": 1024,
    "maxRegistersPerSM": 65536, "maxCtasPerSM": 32, "maxThreadsPerBlock": 1024,
    "maxThreadsPerSM": 2048, "regsPerBlock": 65536, "maxBlockSize": [1024, 1024, 64],
    "maxGridSize": [2147483647, 65535, 65535], "pciDeviceId": 0, "isTccDriver": 0,
    "supportCoopLaunch": 1, "smClockRateKHz": 1980000, "memClockRateKHz": 3201000,
    "l2CacheSize": 62914560, "totalGlobalMem": 150000000000, "cudaDeviceId": 0,
    "driverVer": 13000})";
  Descriptor device(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR);
  check(api().cudnnBackendSetAttribute(device.get(), CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
                                       CUDNN_TYPE_CHAR, h200.size() + 1, h200.data()));
  return {problem, dtype, nullptr, device.finish()};
}

std::vector<Choice> suggested(const Graph& problem, assay_dtype dtype) {
  return engines_of_an_h200(problem, dtype).suggested(CUDNN_HEUR_MODE_A);
}

Graph layer(const char* dtype) {
  return describe("conv2d", Value::Map{{"batch", 64}, {"c", 128}, {"pad", 1}, {"dtype", dtype}});
}

TEST(Cudnn, HasEnginesForF32OnceThoseWithTf32AreLeftOut) {
  const auto exact = suggested(layer("f32"), ASSAY_F32);
  const auto with_tensor_cores = suggested(layer("f32"), ASSAY_BF16);
  ASSERT_THAT(exact, Not(IsEmpty()));
  EXPECT_NE(exact.front().engine, with_tensor_cores.front().engine);
  EXPECT_THAT(
      [&] { engines_of_an_h200(layer("f32"), ASSAY_F32).configure(with_tensor_cores.front()); },
      Refuses<Unsupported>("loses precision"));
}

// An engine's workspace is a second witness: one that transposes needs room for x and y.
TEST(Cudnn, PrefersAnEngineThatMakesNoLayoutCopies) {
  const Engines engines = engines_of_an_h200(layer("f32"), ASSAY_F32);
  const auto workspace_bytes = [&](const Choice& choice) {
    return engines.configure(choice).number(CUDNN_ATTR_ENGINECFG_WORKSPACE_SIZE);
  };
  constexpr int64_t image_bytes = 4 * 64 * 56 * 56 * 128;
  const auto choices = engines.suggested_without_copies_first(CUDNN_HEUR_MODE_A);
  EXPECT_LT(workspace_bytes(choices.at(0)), image_bytes);
  EXPECT_GE(workspace_bytes(choices.back()), 2 * image_bytes);
  for (const Choice& choice : choices) {
    EXPECT_EQ(engines.transposes(choice), workspace_bytes(choice) >= image_bytes) << choice.name();
  }
}

TEST(Cudnn, KeepsItsFirstSuggestionWhereThatMakesNoLayoutCopies) {
  for (const Graph& problem : {layer("bf16"), describe("attention", attending("bf16").back())}) {
    const Engines engines = engines_of_an_h200(problem, ASSAY_BF16);
    EXPECT_EQ(engines.suggested_without_copies_first(CUDNN_HEUR_MODE_A).at(0).name(),
              engines.suggested(CUDNN_HEUR_MODE_A).at(0).name());
  }
}

TEST(Cudnn, HasEnginesForOddShapesInEveryType) {
  for (const char* dtype : {"f32", "f64", "f16", "bf16"}) {
    const Graph problem = describe("conv2d", convolving(dtype));
    EXPECT_THAT(suggested(problem, dtype_named(dtype)), Not(IsEmpty())) << dtype;
  }
  for (const char* dtype : {"f16", "bf16"}) {
    for (const Value& params : attending(dtype)) {
      EXPECT_THAT(suggested(describe("attention", params), dtype_named(dtype)), Not(IsEmpty()))
          << dtype << " " << params["seq"].count() << " " << params["causal"].flag();
    }
  }
}

TEST(Cudnn, HasEnginesForPagesAndLengths) {
  for (const Value& params : decoding()) {
    EXPECT_THAT(suggested(describe("attention", params), ASSAY_BF16), Not(IsEmpty()))
        << params["seq"].count() << " " << params["causal"].flag() << " "
        << params["page_size"].count() << " " << params["min_kv_seq"].count();
  }
}

TEST(Cudnn, HasEnginesForRmsNormAndSwiGlu) {
  EXPECT_THAT(suggested(describe("rmsnorm", rows_of("f32")), ASSAY_F32), Not(IsEmpty()));
  for (const char* workload : {"rmsnorm", "swiglu"}) {
    for (const char* dtype : {"f16", "bf16"}) {
      EXPECT_THAT(suggested(describe(workload, rows_of(dtype)), dtype_named(dtype)), Not(IsEmpty()))
          << workload << " " << dtype;
    }
  }
}

TEST(Cudnn, ConfiguresItsFirstSuggestionFromItsNameAlone) {
  for (const Graph& problem : {layer("bf16"), describe("attention", attending("bf16").back())}) {
    const std::string name = suggested(problem, ASSAY_BF16).at(0).name();
    EXPECT_NO_THROW(engines_of_an_h200(problem, ASSAY_BF16).configure(Choice::named(name))) << name;
  }
  EXPECT_THAT([] { Choice::named("e1k2"); }, Refuses<Invalid>("a name such as"));
}

TEST(Cudnn, OffersASearchMoreThanItSuggestsAndEachOnce) {
  const Words names = engines_of_an_h200(layer("bf16"), ASSAY_BF16).all_names();
  const auto usual = suggested(layer("bf16"), ASSAY_BF16);
  EXPECT_GT(names.size(), 2 * usual.size());
  EXPECT_EQ(names.at(0), usual.at(0).name());
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), names.size());
}

TEST(Cudnn, SaysWhichAttentionItCannotRun) {
  const auto with = [](const char* name, const Value& value) {
    Value params = attending("bf16").front();
    params.set(name, value);
    return [params] { describe("attention", params); };
  };
  EXPECT_THAT(with("dtype", "f32"), Refuses<Unsupported>("f16 and bf16 only"));
  EXPECT_THAT(with("head_dim", 20), Refuses<Unsupported>("multiple of 8"));
  EXPECT_THAT(with("page_size", 24), Refuses<Unsupported>("power of two"));
}
#endif

class CudnnOnACard : public test::OnPlatform {
 protected:
  static void expect_right(const char* workload, const Value& params) {
    const auto outcome = test::run_trial(
        {.workload = workload, .params = params, .solution = "cudnn", .backend = "cuda"});
    EXPECT_EQ(outcome.status, "ok") << params["dtype"].text() << ": " << outcome.message;
    EXPECT_EQ(outcome.timer, "trace");
  }
};

TEST_P(CudnnOnACard, ConvolvesInThePrecisionAskedFor) {
  setenv("NVIDIA_TF32_OVERRIDE", "1", 1);
  for (const char* dtype : {"f32", "f64", "f16", "bf16", "tf32"}) {
    expect_right("conv2d", convolving(dtype));
    expect_right("conv2d", Value::Map{{"batch", 8}, {"c", 128}, {"pad", 1}, {"dtype", dtype}});
  }
}

TEST_P(CudnnOnACard, AttendsWithGroupedHeadsWithAndWithoutAMask) {
  for (const char* dtype : {"f16", "bf16"}) {
    for (const Value& params : attending(dtype)) expect_right("attention", params);
  }
}

TEST_P(CudnnOnACard, DecodesAndRunsTheRowOperators) {
  for (const Value& params : decoding()) expect_right("attention", params);
  for (const char* workload : {"rmsnorm", "softmax", "swiglu"}) {
    for (const char* dtype : {"f16", "bf16"}) expect_right(workload, rows_of(dtype));
  }
}

TEST_P(CudnnOnACard, OffersASearchOnlyEnginesThatAreRightOrRefuse) {
  test::Trial trial{
      .workload = "conv2d", .params = convolving("bf16"), .solution = "cudnn", .backend = "cuda"};
  test::expect_right_over_knobs("cudnn", trial, 12);
  trial.workload = "attention";
  trial.params = attending("bf16").back();
  test::expect_right_over_knobs("cudnn", trial, 3);
}

INSTANTIATE_TEST_SUITE_P(Gpu, CudnnOnACard, testing::Values(test::Platform{"cuda", "cuda"}),
                         test::platform_name);

}  // namespace
}  // namespace assay::cudnn
