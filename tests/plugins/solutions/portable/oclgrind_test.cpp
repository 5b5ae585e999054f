// The portable kernels on Oclgrind, which finds the races and stray accesses that PoCL's order of
// work-items hides. It tells of them in its log alone.
#include <cstdlib>
#include <fstream>
#include <iterator>

#include <gmock/gmock.h>
#include <unistd.h>

#include "tests/plugins/backends/opencl/open_device.hpp"

namespace assay::test {
namespace {

using Map = Value::Map;

Value tile(int m, int n) { return Map{{"tile_m", m}, {"tile_n", n}, {"tile_k", 8}}; }

class Oclgrind : public testing::Test {
 protected:
  static std::string log_file() {
    return testing::TempDir() + "assay-oclgrind-" + std::to_string(getpid()) + ".log";
  }

  void SetUp() override {
    ASSERT_EQ(access(OCLGRIND_ICD, R_OK), 0) << "install oclgrind, and configure again";
    setenv("OCL_ICD_VENDORS", OCLGRIND_ICD, 1);
    setenv("OCLGRIND_LOG", log_file().c_str(), 1);
    setenv("OCLGRIND_DATA_RACES", "1", 1);
    setenv("OCLGRIND_UNIFORM_WRITES", "1", 1);
    ASSERT_EQ(devices_of("opencl").at(0)["platform"], "Oclgrind");
  }
  void TearDown() override { unlink(log_file().c_str()); }

  /// Each opening of the device starts it afresh.
  static std::string log() {
    std::ifstream file(log_file());
    EXPECT_TRUE(file.is_open()) << "Oclgrind wrote no log";
    return {std::istreambuf_iterator<char>(file), {}};
  }

  static void expect_clean(const char* workload, const Value& params, const Value& knobs = {}) {
    expect_right({"opencl", 0, {}},
                 {.workload = workload, .params = params, .solution = "portable", .knobs = knobs});
    EXPECT_EQ(log().substr(0, 2000), "") << workload << " " << settings_text(params);
  }

  static std::string log_of(const char* source) {
    OpenDevice device({"opencl", 0, {}});
    device.run(source, 8, {device.part(device.allocate(64), 0, 64)});
    return log();
  }
};

TEST_F(Oclgrind, ReportsAMissingBarrier) {
  EXPECT_THAT(log_of(R"(__kernel void entry(__global int* out) {
                          __local int ids[8];
                          ids[get_local_id(0)] = get_local_id(0);
                          out[get_local_id(0)] = ids[7 - get_local_id(0)];
                        })"),
              testing::HasSubstr("data race"));
}

TEST_F(Oclgrind, ReportsAWriteOutOfBounds) {
  EXPECT_THAT(log_of("__kernel void entry(__global int* out) { out[9 + get_local_id(0)] = 1; }"),
              testing::HasSubstr("Invalid write"));
}

TEST_F(Oclgrind, FindsNothingInTheStreamingKernelsAndTheMicrobenchmarks) {
  const Value chunks = Map{{"threads", 64}, {"packs", 2}, {"pack_bytes", 16}};
  expect_clean("vector_add", Map{{"n", 1031}, {"dtype", "f16"}}, chunks);
  expect_clean("elementwise", Map{{"n", 521}, {"op", "gelu"}}, chunks);
  expect_clean("bandwidth", Map{{"n", 1031}, {"op", "dot"}}, chunks);
  expect_clean("peak", Map{{"n", 263}, {"steps", 3}}, Map{{"threads", 64}, {"chains", 4}});
  expect_clean("latency", Map{{"bytes", 4096}, {"loads", 11}});
  expect_clean("memory_test", Map{{"fraction", 1.0}, {"memory_bytes", 4000}, {"bank_bytes", 2400}});
}

TEST_F(Oclgrind, FindsNothingInTheRowOperatorsAndPagedAttention) {
  const Value block = Map{{"threads", 32}};
  expect_clean("attention", Map{{"batch", 2},
                                {"heads", 1},
                                {"head_dim", 3},
                                {"seq", 2},
                                {"kv_seq", 9},
                                {"min_kv_seq", 2},
                                {"causal", true},
                                {"dtype", "f64"}});
  expect_clean("rmsnorm", Map{{"rows", 3}, {"columns", 33}}, block);
  expect_clean("softmax", Map{{"rows", 5}, {"columns", 33}}, block);
  expect_clean("rope", Map{{"tokens", 2}, {"heads", 3}, {"head_dim", 12}, {"context", 5}}, block);
  expect_clean("attention",
               Map{{"heads", 2},
                   {"kv_heads", 1},
                   {"head_dim", 2},
                   {"seq", 1},
                   {"kv_seq", 140},
                   {"min_kv_seq", 131},
                   {"page_size", 16}},
               block);
}

TEST_F(Oclgrind, FindsNothingInGemm) {
  expect_clean("gemm", Map{{"m", 5}, {"n", 12}, {"k", 20}}, tile(128, 16));
  expect_clean("gemm",
               Map{{"m", 17},
                   {"n", 19},
                   {"k", 17},
                   {"trans_a", true},
                   {"trans_b", true},
                   {"beta", 2.0},
                   {"bias", "bf16"},
                   {"factor_dim", "m"}},
               tile(16, 32));
}

TEST_F(Oclgrind, FindsNothingInConvolution) {
  for (const int c : {6, 8}) {
    expect_clean("conv2d",
                 Map{{"batch", 1},
                     {"h", 5},
                     {"w", 3},
                     {"c", c},
                     {"k", 6},
                     {"r", 3},
                     {"s", 2},
                     {"pad", 1},
                     {"groups", 2}},
                 tile(16, 16));
  }
}

TEST_F(Oclgrind, FindsNothingInAttention) {
  expect_clean("attention",
               Map{{"batch", 1},
                   {"heads", 1},
                   {"kv_heads", 1},
                   {"seq", 17},
                   {"kv_seq", 21},
                   {"head_dim", 18},
                   {"causal", true}},
               tile(16, 16));
}

TEST_F(Oclgrind, FindsNoFaultInQuantisedAndGroupedProducts) {
  expect_clean(
      "grouped_gemm",
      Map{{"groups", 2}, {"m", 3}, {"n", 3}, {"k", 6}, {"dtype", "f4e2m1"}, {"scale", "block"}},
      tile(16, 16));
  expect_clean("gemm", Map{{"m", 1}, {"n", 3}, {"k", 16}, {"dtype", "i8"}, {"b_dtype", "i4"}});
}

}  // namespace
}  // namespace assay::test
