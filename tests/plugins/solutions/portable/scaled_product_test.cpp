// Quantised and grouped products. Each variant takes PoCL a second or so, and serves several
// shapes.
#include "common/words.hpp"
#include "tests/plugins/backends/opencl/targets.hpp"

namespace assay::test {
namespace {

class ScaledProducts : public OnDevices {
 protected:
  ScaledProducts() : OnDevices({BUILT_BACKENDS}) {}

  /// Settings are written as "m=2 dtype=i8".
  void check(const char* workload, const std::string& format, const Words& shapes,
             const Value& knobs) {
    for (const std::string& shape : shapes) {
      Value params;
      for (const std::string& each : split(join({format, shape}, " "), ' '))
        params.set(each.substr(0, each.find('=')), each.substr(each.find('=') + 1));
      expect_right_on_all(
          {.workload = workload, .params = params, .solution = "portable", .knobs = knobs});
    }
  }

  const Value small_tile = Value::Map{{"tile_m", 16}, {"tile_n", 16}, {"tile_k", 8}};
};

ON_POCL_AND_GPUS(ScaledProducts);

TEST_P(ScaledProducts, SumIntegersExactlyPastTheDigitsOfF32) {
  check("gemm", "dtype=i8 alpha=-2 beta=3",
        {"m=17 n=5 k=2051", "m=9 n=33 k=8 batch=2 lda=12 ldc=35"}, small_tile);
  check("gemm", "dtype=i8 b_dtype=i4", {"m=3 n=17 k=1040 ldb=1056"}, Value::Map{{"rows", 2}});
}

TEST_P(ScaledProducts, ApplyBlockScalesInAnyLayout) {
  check("gemm",
        "dtype=f8e4m3 b_dtype=f8e5m2 scale=block scale_block=6 scale_dtype=f16 trans_a=true "
        "trans_b=false",
        {"m=19 n=18 k=29", "m=20 n=24 k=30 batch=2"}, small_tile);
  check("gemm",
        "dtype=f4e2m1 scale=block a_scale=row bias=f32 activation=gelu factor_dim=m beta=0.5",
        {"m=19 n=18 k=70", "m=9 n=3 k=64 batch=2 ldd=5"}, small_tile);
}

TEST_P(ScaledProducts, DecodeWithQuantisedWeights) {
  check("gemm", "dtype=bf16 b_dtype=i4 scale=block scale_dtype=bf16",
        {"m=1 n=35 k=1040", "m=1 n=1 k=16 batch=3"}, {});
}

TEST_P(ScaledProducts, FindEachRowsGroup) {
  check("grouped_gemm", "dtype=f16 b_dtype=i8 scale=tensor trans_b=false",
        {"groups=5 m=70 n=19 k=21", "groups=1 m=3 n=4 k=4"}, small_tile);
  check("grouped_gemm", "dtype=f4e2m1 scale=block scale_dtype=f8e4m3",
        {"groups=9 m=14 n=19 k=48", "groups=9 m=2 n=3 k=16"}, Value::Map{{"rows", 2}});
}

}  // namespace
}  // namespace assay::test
