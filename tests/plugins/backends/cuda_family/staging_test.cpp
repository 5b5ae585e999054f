// How many copies it takes to verify a case on a GPU, and that saving them hides nothing.
#include <numeric>

#include <assay/abilities/native.h>

#include "host/verify/verifier.hpp"
#include "tests/plugins/backends/cuda/platform.hpp"

namespace assay::host {
namespace {

using test::Refuses;

constexpr assay_operation no_operation{.size = sizeof no_operation,
                                       .state = nullptr,
                                       .flags = 0,
                                       .enqueue = [](void*, const assay_sink*) { return ASSAY_OK; },
                                       .repack = nullptr,
                                       .metrics = nullptr,
                                       .destroy = nullptr,
                                       .collect = nullptr};

std::atomic<uint64_t> copies = 0;

class Staging : public testing::Test {
 protected:
  Staging() {
    mock.observe = [](const MockDriver::Work& work) { copies += work.kernel == nullptr ? 1 : 0; };
  }

  /// A tensor's memory on the mock, which takes no copy to reach.
  template <class Element>
  Element* content(const GuardedTensor& guarded) {
    const Tensor& tensor = guarded.tensor();
    void* start = ability_of<assay_native>(device.backend(), ASSAY_NATIVE)
                      ->buffer(device.handle(), tensor.buffer);
    return static_cast<Element*>(
        mock.reach(static_cast<char*>(start) + tensor.offset_bytes, extent_bytes(tensor)));
  }

  /// Every check of a case whose operation is `run`.
  uint64_t copies_to_verify(const char* workload, const Value& given,
                            const std::function<void(const GuardedTensors&)>& run) {
    const Value params = test::with_defaults(workload, given);
    const PosedProblem problem(test::workload_named(workload), params);
    GuardedTensors tensors;
    for (const Tensor& tensor : problem.tensors())
      tensors.emplace_back(device, tensor, tensors.size());
    assay_solution idle{};
    idle.create = [](void*, const assay_job*, const assay_value*, const assay_operation** made,
                     const assay_sink*) { return *made = &no_operation, ASSAY_OK; };
    ReadyOperation operation{idle, device, {params}, {}, {}};
    Verifier verifier{{device, problem, tensors, operation, [&] { run(tensors); }, [](auto) {}},
                      {.seed = 7}};
    copies = 0;
    verifier.before_timing();
    run(tensors);
    verifier.after_timing();
    return copies;
  }

  void add(const GuardedTensors& tensors) {
    const float* a = content<float>(tensors[0]);
    const float* b = content<float>(tensors[1]);
    auto* c = content<float>(tensors[2]);
    for (uint64_t i = 0, n = element_count(tensors[2].tensor()); i < n; ++i) c[i] = a[i] + b[i];
  }

  /// With an alpha of 0 a product is checked as any other, and takes no time to make.
  void multiply_by_zero(const GuardedTensors& tensors) {
    const Tensor& d = tensors[2].tensor();
    const uint64_t width = dtype_bytes(d.dtype);
    auto* rows = content<char>(tensors[2]);
    for (uint64_t row = 0; row < d.sizes[0]; ++row) {
      std::memset(rows + row * d.strides[0] * width, 0, d.sizes[1] * width);
    }
  }

  MockDriver& mock = test::use_mock_driver();
  OpenDevice device{test::backend_named("cuda"), 0, test::devices_of("cuda").at(0)};
};

// The limits leave room for 32 threads, each of which starts its reading afresh.
TEST_F(Staging, AVectorAddOf64MiBIsVerifiedInFewCopies) {
  const auto run = [&](const GuardedTensors& tensors) { add(tensors); };
  EXPECT_LE(copies_to_verify("vector_add", Value::Map{{"n", 1 << 24}}, run), 2200);
}

TEST_F(Staging, AGemmWithPaddedRowsIsVerifiedInFewCopies) {
  const Value params = Value::Map{{"m", 16384}, {"n", 256}, {"k", 256}, {"ldd", 264}, {"alpha", 0}};
  const auto run = [&](const GuardedTensors& tensors) { multiply_by_zero(tensors); };
  EXPECT_LE(copies_to_verify("gemm", params, run), 4000);
}

TEST_F(Staging, FillsOnTheDeviceToTheLastElementAndNoFurther) {
  constexpr uint64_t n = (32 << 20) + 3;
  const GuardedTensor output(device, make_tensor("y", ASSAY_ROLE_OUT, ASSAY_U8, {n}), 0);
  output.fill(std::byte{'x'});
  EXPECT_LE(copies, 8);
  EXPECT_EQ(std::string_view(content<char>(output), n).find_first_not_of('x'), std::string::npos);
  EXPECT_NO_THROW(output.inspect([](auto...) {}));
  content<char>(output)[n] = 'x';
  EXPECT_THAT([&] { output.inspect([](auto...) {}); }, Refuses<Wrong>("past the end of y"));
}

TEST_F(Staging, ReadsAheadWhatIsThereAndKeepsNoneOfItForTheNextCheck) {
  constexpr uint32_t n = 1'500'007;
  const GuardedTensor output(device, make_tensor("y", ASSAY_ROLE_OUT, ASSAY_U32, {n}), 0);
  auto* elements = content<uint32_t>(output);
  std::iota(elements, elements + n, 0U);
  std::vector<uint32_t> found(1000);
  const auto reads_right = [&](const ReadAhead& ahead, uint32_t first) {
    output.read(first, std::as_writable_bytes(std::span(found)), ahead);
    return std::memcmp(found.data(), elements + first, 4 * found.size()) == 0;
  };

  const ReadAhead ahead;
  for (uint32_t first = 0; first + 1000 <= n; first += 1003) ASSERT_TRUE(reads_right(ahead, first));
  EXPECT_LE(copies, 10);
  for (const uint32_t first : {n - 1000, 5U, 700'000U, 699'500U, n - 2000}) {
    EXPECT_TRUE(reads_right(ahead, first)) << first;
  }
  elements[n - 1500] = 0;
  EXPECT_TRUE(reads_right(ReadAhead(), n - 2000));
}

}  // namespace
}  // namespace assay::host
