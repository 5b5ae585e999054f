// The checks of quantised and grouped GEMMs, against kernels that round as real hardware does.
#include <algorithm>
#include <cmath>
#include <set>

#include <assay/tensor.hpp>

#include "checker.hpp"
#include "common/words.hpp"

namespace assay::test {
namespace {

using testing::StartsWith;

/// "m=2 dtype=i8" as parameters.
Value::Map settings(const std::string& text) {
  Value::Map params;
  for (const std::string& each : split(text, ' '))
    params.emplace_back(each.substr(0, each.find('=')), each.substr(each.find('=') + 1));
  return params;
}

using Adding = std::function<double(const Numbers& a, const Numbers& b)>;

/// For b stored as n by k, and scales by block if any. It adds the scaled values.
Kernel scaled_product(const Checker& checker, const Adding& add) {
  return [&params = checker.params(), add](Tensors& t) {
    const uint64_t k = params["k"].count();
    const uint64_t n = params["n"].count();
    const uint64_t block = params["scale_block"].count();
    const auto line = [&](const std::string& name, uint64_t index) {
      Numbers values(&t[name][index * k], &t[name][index * k] + k);
      const auto scales = t.find(name + "_scales");
      for (uint64_t step = 0; scales != t.end() && step < k; ++step)
        values[step] *= scales->second.at(index * ceil_div(k, block) + step / block);
      return values;
    };
    for (uint64_t at = 0; at < t["d"].size(); ++at)
      t["d"][at] = add(line("a", at / n), line("b", at % n));
  };
}

/// Hopper's fp8 units: 32 products and the running sum are cut to 13 bits after the leading one of
/// the largest, and added. After `run` terms the sum moves into f32.
Adding on_fp8_units(size_t run) {
  return [run](const Numbers& a, const Numbers& b) {
    float total = 0;
    double sum = 0;
    for (size_t first = 0; first < a.size(); first += 32) {
      Numbers terms{sum};
      double largest = std::abs(sum);
      for (size_t at = first; at < std::min(first + 32, a.size()); ++at)
        largest = std::max(largest, std::abs(terms.emplace_back(a[at] * b[at])));
      const double unit = largest == 0 ? 1 : std::ldexp(1.0, std::ilogb(largest) - 13);
      sum = 0;
      for (const double term : terms) sum += std::trunc(term / unit) * unit;
      if ((first + 32) % run == 0) total += static_cast<float>(std::exchange(sum, 0));
    }
    return total + static_cast<float>(sum);
  };
}

Adding rounding_weights_to(int digits) {
  return [digits](const Numbers& a, const Numbers& b) {
    float sum = 0;
    for (size_t at = 0; at < a.size(); ++at)
      sum += static_cast<float>(a[at] * narrowed(b[at], digits));
    return sum;
  };
}

TEST(QuantisedGemm, HasTheTensorsAndTheTrafficOfItsFormat) {
  const auto layout = [](const std::string& text) {
    return Checker("gemm", settings("m=2 n=3 k=160 " + text)).layout();
  };
  EXPECT_EQ(layout("dtype=i8"), "a i8 2x160, b i8 3x160, d i32 2x3");
  EXPECT_EQ(layout("dtype=i8 scale=row a_scale=tensor trans_b=false"),
            "a i8 2x160, b i8 160x3, a_scales f32 1, b_scales f32 3, d bf16 2x3");
  EXPECT_EQ(layout("dtype=f4e2m1 scale=block"),
            "a f4e2m1 2x160, b f4e2m1 3x160, a_scales f8e8m0 2x5, b_scales f8e8m0 3x5, d bf16 2x3");
  EXPECT_EQ(layout("dtype=f4e2m1 scale=block scale_dtype=f8e4m3 a_scale=none"),
            "a f4e2m1 2x160, b f4e2m1 3x160, b_scales f8e4m3 3x10, d bf16 2x3");
  EXPECT_EQ(layout("dtype=f16 b_dtype=i4 scale=block batch=2"),
            "a f16 2x2x160, b i4 2x3x160, b_scales f32 2x3x2, d f16 2x2x3");

  const Checker weights("gemm", settings("m=1 n=8 k=256 dtype=bf16 b_dtype=i4 scale=block"));
  EXPECT_EQ(weights.problem().read_bytes, 512 + 1024 + 64);
  EXPECT_EQ(weights.problem().arithmetic, ASSAY_BF16);
  EXPECT_EQ(Checker("gemm", settings("dtype=f4e2m1 b_dtype=f8e4m3")).problem().arithmetic,
            ASSAY_F8E4M3);
  EXPECT_EQ(Checker("gemm", settings("dtype=tf32")).problem().arithmetic, ASSAY_TF32);
}

TEST(QuantisedGemm, NamesTheParameterThatDoesNotFit) {
  for (const auto& [text, blamed] : {std::pair{"dtype=bf16 b_dtype=f16", "b_dtype "},
                                     {"dtype=f64 b_dtype=i8", "dtype "},
                                     {"dtype=i8 b_dtype=f8e4m3", "b_dtype "},
                                     {"scale=row", "scale "},
                                     {"b_dtype=i8 a_scale=row", "a_scale "},
                                     {"dtype=f4e2m1 scale_dtype=f8e4m3", "scale_dtype "},
                                     {"dtype=i8 scale=block scale_block=7", "scale_block "},
                                     {"dtype=i4 k=7", "k "},
                                     {"dtype=i4 trans_a=true", "trans_a "},
                                     {"b_dtype=i4 trans_b=false", "trans_b "},
                                     {"b_dtype=i4 ldb=1025", "ldb "},
                                     {"out_dtype=i32", "out_dtype "},
                                     {"dtype=i8 scale=row out_dtype=i32", "out_dtype "},
                                     {"dtype=i8 alpha=0.5", "out_dtype "},
                                     {"dtype=i8 bias=f32", "out_dtype "},
                                     {"dtype=i8 alpha=128", "out_dtype "},
                                     {"dtype=i8 k=131072", "k "},
                                     {"dtype=i8 acc_dtype=f32", "acc_dtype "},
                                     {"acc_dtype=i32", "acc_dtype "}}) {
    EXPECT_THAT(refusal("gemm", settings(text)), StartsWith(blamed)) << text;
  }
  EXPECT_THAT(refusal("grouped_gemm", settings("m=4 active=5")), StartsWith("active "));
}

TEST(QuantisedGemm, PassesHoppersFp8SumsIfTheyMoveIntoF32AndNotOtherwise) {
  for (const std::string sizes : {"m=24 k=32", "m=16 k=128", "m=8 k=160", "m=3 k=2048"}) {
    for (const char* dtype : {" dtype=f8e4m3", " dtype=f8e5m2"}) {
      const Checker checker("gemm", settings(sizes + dtype + " out_dtype=f32"));
      for (uint64_t seed = 0; seed < seeds(1); ++seed)
        EXPECT_THAT(checker.check_kernel(scaled_product(checker, on_fp8_units(128)), seed),
                    passes());
    }
  }
  const Checker checker("gemm", settings("m=3 k=8192 dtype=f8e4m3"));
  EXPECT_THAT(checker.check_kernel(scaled_product(checker, on_fp8_units(8192))), fails());
}

TEST(QuantisedGemm, LetsAScaledWeightBeRoundedToTheTypeOfAAndNoFurther) {
  for (const auto& [dtype, digits] :
       {std::pair{" dtype=bf16", 8}, {" dtype=f16", 11}, {" dtype=f32", 24}}) {
    for (const std::string sizes : {"n=300 k=2", "n=100 k=100", "n=24 k=1024"}) {
      SCOPED_TRACE(sizes + dtype);
      const Checker checker(
          "gemm",
          settings(sizes + dtype + " m=1 b_dtype=i4 scale=block scale_block=32 out_dtype=f32"));
      for (uint64_t seed = 0; seed < seeds(1); ++seed)
        EXPECT_THAT(
            checker.check_kernel(scaled_product(checker, rounding_weights_to(digits)), seed),
            passes());
      const int fewer = std::min(digits - 4, 11);
      EXPECT_THAT(checker.check_kernel(scaled_product(checker, rounding_weights_to(fewer))),
                  fails());
    }
  }
}

TEST(QuantisedGemm, SeesAnyOneStepDroppedFromALongSingleRow) {
  const Checker checker("gemm", settings("m=1 n=256 k=512 dtype=bf16 b_dtype=i4 scale=block"));
  const Tensors t = checker.inputs(checker.last_pattern());
  for (uint64_t step = 0; step < 512; ++step) {
    double seen = 0;
    for (uint64_t column = 0; column < 256; ++column)
      seen += std::abs(t.at("a")[step] * t.at("b")[column * 512 + step]);
    EXPECT_GT(seen, 0) << step;
  }
}

std::multiset<double> group_sizes(const Checker& checker, uint64_t pattern, uint64_t seed) {
  const Numbers offsets = checker.inputs(pattern, seed)["offsets"];
  std::multiset<double> sizes;
  for (size_t at = 1; at < offsets.size(); ++at) sizes.insert(offsets[at] - offsets[at - 1]);
  EXPECT_EQ(offsets.front(), 0);
  EXPECT_EQ(offsets.back(), checker.params()["m"].real());
  EXPECT_GE(*sizes.begin(), 0);
  return sizes;
}

TEST(GroupedGemm, TimesTheSameSizesInAnotherOrderForEachSeedAndCountsOnlyTheWeightsInUse) {
  const Checker checker(
      "grouped_gemm",
      settings("groups=6 active=3 skew=1 m=14 n=2 k=4 dtype=bf16 b_dtype=i4 scale=row"));
  EXPECT_EQ(checker.layout(),
            "a bf16 14x4, b i4 6x2x4, b_scales f32 6x2, offsets i32 7, d bf16 14x2");
  EXPECT_EQ(checker.problem().flops, 2 * 14 * 2 * 4);
  EXPECT_EQ(checker.problem().read_bytes, 112 + 3 * (4 + 8) + 28);
  for (uint64_t seed = 1; seed < 4; ++seed)
    EXPECT_EQ(group_sizes(checker, 0, seed), std::multiset<double>({0, 0, 0, 3, 4, 7}));
  EXPECT_NE(checker.inputs(0, 1)["offsets"], checker.inputs(0, 2)["offsets"]);
  EXPECT_EQ(group_sizes(Checker("grouped_gemm", settings("groups=2 skew=0 m=8 n=1")), 0, 1),
            std::multiset<double>({4, 4}));
}

TEST(GroupedGemm, HasValidOffsetsInEveryPatternWhateverTheCounts) {
  for (const char* sizes : {"groups=1 m=1", "groups=2 m=9", "groups=3 m=2", "groups=40 m=7"}) {
    const Checker checker("grouped_gemm", settings(sizes + std::string(" n=2")));
    for (uint64_t pattern = 0; pattern <= checker.last_pattern(); ++pattern)
      group_sizes(checker, pattern, 1);
    EXPECT_EQ(*group_sizes(checker, 2, 1).rbegin(), checker.params()["m"].real());
  }
}

}  // namespace
}  // namespace assay::test
