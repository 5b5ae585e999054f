// vector_add, bandwidth, elementwise and reduction.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "checker.hpp"

namespace assay::test {
namespace {

using testing::EndsWith;

constexpr std::array dtypes{"f32", "f64", "f16", "bf16"};

void add(Tensors& t) {
  std::transform(t["a"].begin(), t["a"].end(), t["b"].begin(), t["c"].begin(), std::plus());
}

TEST(Inputs, AreSpreadOverBothSignsAndDifferByTensorAndSeed) {
  const Checker checker("vector_add", {{"n", 20000}});
  Tensors t = checker.inputs(0);
  const Numbers& a = t["a"];
  const auto mean_product = [&](const double* other) {
    return std::inner_product(a.begin(), a.end() - 1, other, 0.0) / 20000;
  };
  EXPECT_NEAR(std::accumulate(a.begin(), a.end(), 0.0) / 20000, 0, 0.02);
  EXPECT_NEAR(mean_product(a.data()), 1.0 / 3, 0.01);
  EXPECT_NEAR(mean_product(a.data() + 1), 0, 0.01);
  EXPECT_NEAR(mean_product(t["b"].data()), 0, 0.01);
  EXPECT_NEAR(mean_product(checker.inputs(0, 2)["a"].data()), 0, 0.01);
}

TEST(Inputs, DoNotDependOnTheRunThatHoldsThemNorRepeatPastTwoToThe32) {
  constexpr uint64_t page = uint64_t{1} << 32U;
  const Checker checker("reduction", {{"n", 2 * page}});
  for (const uint64_t pattern : {0, 1}) {
    const auto run = [&](uint64_t first, uint64_t count) {
      std::vector<float> x(count);
      const assay_elements into{sizeof into, 0, first, count, x.data()};
      EXPECT_EQ(checker.problem().fill(checker.problem().state, pattern, 1, &into, nullptr),
                ASSAY_OK);
      return x;
    };
    const std::vector<float> across = run(page - 41, 82);
    EXPECT_EQ(std::vector(across.begin(), across.begin() + 41), run(page - 41, 41));
    EXPECT_EQ(std::vector(across.begin() + 41, across.end()), run(page, 41));
    EXPECT_NE(run(page + 2, 41), run(2, 41));
  }
}

TEST(VectorAdd, NamesTheFirstWrongElementAndCountsTheRest) {
  const Checker checker("vector_add", {{"n", 70001}});
  Tensors t{{"a", Numbers(70001, 1)}, {"b", Numbers(70001, 2)}, {"c", Numbers(70001, 3)}};
  EXPECT_EQ(checker.check(t), "passed: every element");
  t["c"][70000] = NAN;
  t["c"][40000] = INFINITY;
  t["c"][5] = 4;
  EXPECT_EQ(checker.check(t), "wrong: c[5] is 4, expected 3 within 3.6e-07; 3 of 70001 are off");
}

TEST(VectorAdd, PassesEachTypeAndFailsAFewDigitsLess) {
  for (const auto& [dtype, digits] :
       {std::pair{"f32", 21}, {"f64", 50}, {"f16", 10}, {"bf16", 7}}) {
    const Checker checker("vector_add", {{"n", 1009}, {"dtype", dtype}});
    Tensors t = checker.inputs(0);
    add(t);
    EXPECT_THAT(checker.check(t), passes()) << dtype;
    for (double& c : t["c"]) c = narrowed(c, digits);
    EXPECT_THAT(checker.check(t), fails()) << dtype;
  }
}

TEST(Bandwidth, AgreesWithExamplesOnPaperAndCountsAsStreamDoes) {
  struct Example {
    const char* op;
    Numbers c;
    uint64_t elements_moved;
  };
  for (const Example& example : {Example{"copy", {1, -2}, 4},
                                 {"scale", {3, -6}, 4},
                                 {"add", {5, 3}, 6},
                                 {"triad", {13, 13}, 6},
                                 {"dot", {-6}, 4}}) {
    const Checker checker("bandwidth", {{"n", 2}, {"op", example.op}});
    Tensors t{{"a", {1, -2}}, {"b", {4, 5}}, {"c", example.c}};
    EXPECT_THAT(checker.check(t), passes()) << example.op;
    t["c"].back() *= 1.00001;
    EXPECT_THAT(checker.check(t), fails()) << example.op;
    EXPECT_EQ(checker.problem().read_bytes + checker.problem().write_bytes,
              4 * example.elements_moved);
    EXPECT_EQ(checker.problem().ceiling, ASSAY_CEILING_MEMORY);
  }
  EXPECT_EQ(Checker("bandwidth", {{"op", "scale"}}).layout(), "a f32 1048576, c f32 1048576");
}

TEST(Elementwise, AgreesWithTablesOfItsFunctions) {
  for (const auto& [op, y] : {std::pair<const char*, Numbers>{"relu", {0, 0, 2}},
                              {"gelu", {-0.15880801, 0, 1.95459769}},
                              {"silu", {-0.26894142, 0, 1.76159416}},
                              {"exp", {0.36787944, 1, 7.3890561}}}) {
    const Checker checker("elementwise", {{"n", 3}, {"op", op}});
    EXPECT_THAT(checker.check({{"x", {-1, 0, 2}}, {"y", y}}), passes()) << op;
    EXPECT_THAT(checker.check({{"x", {-1, 0, 2.0001}}, {"y", y}}), fails()) << op;
  }
}

std::string check_function(const char* op, const char* dtype, float (*function)(float)) {
  return Checker("elementwise", {{"n", 20011}, {"op", op}, {"dtype", dtype}})
      .check_kernel([&](Tensors& t) {
        std::transform(t["x"].begin(), t["x"].end(), t["y"].begin(), function);
      });
}

float gpu_exp(float x) { return std::exp2(x * 1.442695F); }
float gpu_silu(float x) { return x * (1 / (1 + gpu_exp(-x))); }
float tanh_gelu(float x) {
  return 0.5F * x * (1 + std::tanh(0.7978846F * (x + 0.044715F * x * x * x)));
}

TEST(Elementwise, PassesTheUsualFloatFormulas) {
  for (const char* dtype : {"f32", "f16", "bf16"}) {
    EXPECT_THAT(check_function("exp", dtype, gpu_exp), passes());
    EXPECT_THAT(check_function("silu", dtype, gpu_silu), passes());
    EXPECT_THAT(check_function("gelu", dtype, tanh_gelu), passes());
  }
}

TEST(Elementwise, PassesTheHardwaresTanhIn16BitsAlone) {
  const auto gelu = [](float x) {
    const double tanh = std::tanh(0.7978846F * (x + 0.044715F * x * x * x));
    return static_cast<float>(0.5 * x * (1 + narrowed(tanh, 11)));
  };
  const auto silu = [](float x) {
    return static_cast<float>(0.5 * x * (1 + narrowed(std::tanh(0.5 * x), 11)));
  };
  for (const char* dtype : {"f16", "bf16"}) {
    EXPECT_THAT(check_function("gelu", dtype, gelu), passes());
    EXPECT_THAT(check_function("silu", dtype, silu), passes());
    EXPECT_THAT(
        check_function("gelu", dtype, [](float x) { return gpu_silu(1.702F * x) / 1.702F; }),
        fails());
  }
  EXPECT_THAT(check_function("gelu", "f32", gelu), fails());
}

TEST(Elementwise, FailsANarrowerTypeOrAnotherGelu) {
  EXPECT_THAT(check_function("exp", "f64", gpu_exp), fails());
  const auto rough_silu = [](float x) { return static_cast<float>(narrowed(gpu_silu(x), 16)); };
  EXPECT_THAT(check_function("silu", "f32", rough_silu), fails());
  const auto erf_gelu = [](float x) { return 0.5F * x * std::erfc(-x * 0.70710678F); };
  EXPECT_THAT(check_function("gelu", "f32", erf_gelu), fails());
}

/// Adds in `lanes` interleaved float sums, and leaves out the elements from `skip` to `resume`.
Kernel float_sum(size_t lanes, size_t skip = 0, size_t resume = 0) {
  return [=](Tensors& t) {
    const bool is_dot = t.contains("a");
    const Numbers& x = t[is_dot ? "a" : "x"];
    const double* times = is_dot ? t["b"].data() : nullptr;
    std::vector<float> sums(lanes);
    for (size_t i = 0; i < x.size(); ++i) {
      if (i < skip || i >= resume)
        sums[i % lanes] += static_cast<float>(x[i] * (is_dot ? times[i] : 1));
    }
    t[is_dot ? "c" : "y"][0] = std::accumulate(sums.begin(), sums.end(), 0.0F);
  };
}

TEST(Sums, PassInAnyOrderAndFailWithoutAnyOneElement) {
  for (const auto& [workload, op] : {std::pair{"reduction", "sum"}, {"bandwidth", "dot"}}) {
    for (const char* dtype : {"f32", "f16", "bf16"}) {
      for (const size_t n : {1, 2, 40009}) {
        SCOPED_TRACE(testing::Message() << op << " " << dtype << " " << n);
        const Checker checker(workload, {{"n", n}, {"op", op}, {"dtype", dtype}});
        for (const size_t lanes : {1, 2, 256})
          EXPECT_THAT(checker.check_kernel(float_sum(lanes)), passes());
        for (const size_t lost : {size_t{0}, n / 3, n - 1}) {
          Tensors t = checker.inputs(1);
          float_sum(1, lost, lost + 1)(t);
          EXPECT_THAT(checker.check(t, 1), fails());
        }
      }
    }
  }
}

TEST(Sums, ShowALostTailThatTheBoundHides) {
  constexpr size_t n = 3000017;
  const Checker checker("reduction", {{"n", n}, {"dtype", "bf16"}});
  EXPECT_THAT(checker.check_kernel(float_sum(1, n - 2, n)), testing::HasSubstr("expected exactly"));
  EXPECT_THAT(checker.check_kernel(float_sum(2)), passes());
}

TEST(Sums, InF64FailAFloatAccumulator) {
  EXPECT_THAT(Checker("reduction", {{"n", 40009}, {"dtype", "f64"}}).check_kernel(float_sum(256)),
              fails());
}

TEST(Max, FailsAKernelThatMissesAnEndOrStartsFromZero) {
  const auto largest = [](int head, int tail, double start) {
    return [=](Tensors& t) {
      t["y"][0] = std::max(start, *std::max_element(t["x"].begin() + head, t["x"].end() - tail));
    };
  };
  for (const char* dtype : dtypes) {
    const Checker checker("reduction", {{"n", 20011}, {"op", "max"}, {"dtype", dtype}});
    EXPECT_THAT(checker.check_kernel(largest(0, 0, -HUGE_VAL)), passes());
    EXPECT_THAT(checker.check_kernel(largest(1, 0, -HUGE_VAL)), fails());
    EXPECT_THAT(checker.check_kernel(largest(0, 1, -HUGE_VAL)), fails());
    EXPECT_THAT(checker.check_kernel(largest(0, 0, 0)), EndsWith("1 of 1 is off"));
    const auto ends_only = [](Tensors& t) { t["y"][0] = std::max(t["x"].front(), t["x"].back()); };
    EXPECT_THAT(checker.check_kernel(ends_only), fails());
  }
}

TEST(Max, MovesTheLargestOfItsLastPatternWithTheSeed) {
  const Checker checker("reduction", {{"n", 1001}, {"op", "max"}});
  const auto place = [&](uint64_t seed) {
    const Numbers x = checker.inputs(checker.problem().patterns - 1, seed)["x"];
    return std::max_element(x.begin(), x.end()) - x.begin();
  };
  EXPECT_NE(place(1), place(2));
}

}  // namespace
}  // namespace assay::test
