#include <cmath>

#include <assay/floating.hpp>

#include "checker.hpp"

namespace assay::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

/// A way to add the products of `k` elements of a row and a column.
using Summation = double (*)(const double* a, const double* b, size_t k);

template <class Real>
double serial(const double* a, const double* b, size_t k) {
  Real sum = 0;
  for (size_t p = 0; p < k; ++p) sum += static_cast<Real>(a[p]) * static_cast<Real>(b[p]);
  return sum;
}

double fused(const double* a, const double* b, size_t k) {
  float sum = 0;
  for (size_t p = 0; p < k; ++p) sum = static_cast<float>(a[p] * b[p] + sum);
  return sum;
}

/// Pairwise down to `Block`, which for a long one is split-k.
template <size_t Block>
double halving(const double* a, const double* b, size_t k) {
  if (k <= Block) return serial<float>(a, b, k);
  return static_cast<float>(halving<Block>(a, b, k / 2) +
                            halving<Block>(a + k / 2, b + k / 2, k - k / 2));
}

/// Harsher than a tensor core: every addition is cut to 24 digits, towards zero or downwards.
template <bool Downwards>
double truncating(const double* a, const double* b, size_t k) {
  double sum = 0;
  for (size_t p = 0; p < k; ++p) {
    int exponent = 0;
    const double digits = std::frexp(sum + a[p] * b[p], &exponent) * 0x1p24;
    sum = std::ldexp(Downwards ? std::floor(digits) : std::trunc(digits), exponent - 24);
  }
  return sum;
}

double tf32(const double* a, const double* b, size_t k) {
  double sum = 0;
  for (size_t p = 0; p < k; ++p) sum += narrowed(a[p], 11) * narrowed(b[p], 11);
  return sum;
}

double summed_in_f16(const double* a, const double* b, size_t k) {
  double sum = 0;
  for (size_t p = 0; p < k; p += 16) sum = narrowed(sum + fused(a + p, b + p, 16), 11);
  return sum;
}

double without_the_last(const double* a, const double* b, size_t k) { return fused(a, b, k - 1); }

/// A batch of matrices, each with its rows and columns exchanged if `needed`.
Numbers transposed(bool needed, const Numbers& from, size_t rows, size_t columns) {
  Numbers to = from;
  for (size_t at = 0; needed && at < from.size(); ++at) {
    to[at - at % (rows * columns) + at % columns * rows + at / columns % rows] = from[at];
  }
  return to;
}

double activated(const std::string& activation, double x, int tanh_digits) {
  if (activation == "relu") return x < 0 ? 0 : x;
  if (activation == "none") return x;
  return 0.5 * x *
         (1 + narrowed(std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)), tanh_digits));
}

struct Finish {
  /// The types in which d is stored before the bias, and before the activation.
  assay_dtype before_bias = ASSAY_F64;
  assay_dtype before_activation = ASSAY_F64;
  int tanh_digits = 53;
};

Kernel gemm(const Checker& checker, Summation summation = serial<float>, Finish finish = {}) {
  return [&params = checker.params(), summation, finish](Tensors& t) {
    const size_t m = params["m"].count();
    const size_t n = params["n"].count();
    const size_t k = params["k"].count();
    const Numbers a = transposed(params["trans_a"].flag(), t["a"], k, m);
    const Numbers b = transposed(!params["trans_b"].flag(), t["b"], k, n);
    const Numbers &c = t["c"], &bias = t["bias"], &factor = t["factor"];
    const bool by_row = params["factor_dim"].text() == "m";
    const double alpha = params["alpha"].real();
    const double beta = params["beta"].real();
    const std::string& activation = params["activation"].text();
    Numbers& d = t["d"];
    for (size_t at = 0; at < d.size(); ++at) {
      const size_t row = at / n;
      double x = alpha * summation(&a[row * k], &b[(row / m * n + at % n) * k], k);
      if (!factor.empty()) x *= factor[by_row ? row % m : at % n];
      if (!c.empty()) x += beta * c[at];
      if (!bias.empty()) x = rounded(finish.before_bias, x) + bias[at % n];
      d[at] = activated(activation, rounded(finish.before_activation, x), finish.tanh_digits);
    }
  };
}

Value::Map sized(size_t m, size_t n, size_t k, Value::Map more = {}) {
  more.insert(more.end(), {{"m", m}, {"n", n}, {"k", k}});
  return more;
}

TEST(Gemm, AgreesWithAProductOnPaper) {
  const Numbers d{58, 64, 139, 154};
  const Checker plain("gemm", sized(2, 2, 3));
  EXPECT_EQ(plain.check({{"a", {1, 2, 3, 4, 5, 6}}, {"b", {7, 8, 9, 10, 11, 12}}, {"d", d}}),
            "passed: every element");
  const Tensors turned{{"a", {1, 4, 2, 5, 3, 6}}, {"b", {7, 9, 11, 8, 10, 12}}, {"d", d}};
  EXPECT_THAT(Checker("gemm", sized(2, 2, 3, {{"trans_a", true}, {"trans_b", true}})).check(turned),
              passes());
  EXPECT_EQ(plain.check(turned, plain.last_pattern()),
            "wrong: d[0, 0] is 58, expected exactly 71; 4 of 4 are off");
}

TEST(Gemm, AgreesWithAnEpilogueOnPaper) {
  Tensors t{
      {"a", {1, 2}}, {"b", {3, -4}}, {"c", {1, 2, 3, 4}}, {"bias", {10, 20}}, {"factor", {1, 3}}};
  for (const auto& [factor_dim, d] :
       {std::pair<const char*, Numbers>{"m", {15, 10, 43, 0}}, {"n", {15, 0, 19, 0}}}) {
    const Checker checker("gemm", sized(2, 2, 1,
                                        {{"alpha", 2.0},
                                         {"beta", -1.0},
                                         {"bias", "f16"},
                                         {"factor_dim", factor_dim},
                                         {"activation", "relu"}}));
    t["d"] = d;
    EXPECT_THAT(checker.check(t), passes());
    t["d"][3] = -1;
    EXPECT_THAT(checker.check(t), StartsWith("wrong: d[1, 1] is -1, expected 0"));
  }
}

TEST(Gemm, DescribesItsTensorsAsTheyAreStored) {
  EXPECT_EQ(Checker("gemm", {}).layout(), "a f32 1024x1024, b f32 1024x1024, d f32 1024x1024");
  const Checker checker("gemm", sized(3, 4, 5,
                                      {{"batch", 2},
                                       {"trans_a", true},
                                       {"ldb", 9},
                                       {"ldd", 6},
                                       {"beta", 1.0},
                                       {"dtype", "bf16"},
                                       {"out_dtype", "f16"},
                                       {"bias", "f64"},
                                       {"factor_dim", "m"}}));
  EXPECT_EQ(checker.layout(),
            "a bf16 2x5x3, b bf16 2x5x4/9, c f16 2x3x4, bias f64 4, factor f32 3, d f16 2x3x4/6");
  EXPECT_EQ(checker.problem().flops, 240);
  EXPECT_EQ(checker.problem().read_bytes, 60 + 80 + 48 + 32 + 12);
  EXPECT_EQ(checker.problem().write_bytes, 48);
}

TEST(Gemm, RefusalsStartWithTheParameterToChange) {
  EXPECT_THAT(refusal("gemm", sized(8, 4, 4, {{"trans_a", true}, {"lda", 4}})), StartsWith("lda "));
  EXPECT_THAT(refusal("gemm", sized(4, 8, 4, {{"ldd", 7}})), StartsWith("ldd "));
  EXPECT_THAT(refusal("gemm", {{"dtype", "f64"}, {"acc_dtype", "f32"}}), StartsWith("acc_dtype "));
  EXPECT_THAT(refusal("gemm", {{"alpha", 1e60}}), StartsWith("alpha "));
  EXPECT_THAT(refusal("gemm", {{"m", 1 << 30}}), HasSubstr("2^63"));
}

TEST(Gemm, RefusesACoefficientWhoseProductsCanLeaveTheAccumulatorsRange) {
  for (const std::string name : {"alpha", "beta"}) {
    for (const double value : {3e38, -3e38, 2e-38}) {
      EXPECT_THAT(refusal("gemm", sized(5, 5, 1, {{name, value}})), StartsWith(name + " "));
      EXPECT_EQ(refusal("gemm", {{name, value}, {"acc_dtype", "f64"}}), "accepted");
    }
    EXPECT_THAT(refusal("gemm", {{name, 1e308}, {"dtype", "f64"}}), StartsWith(name + " "));
  }
  EXPECT_THAT(refusal("gemm", sized(5, 5, 33, {{"alpha", 1e37}, {"out_dtype", "f64"}})),
              StartsWith("alpha "));
  EXPECT_EQ(refusal("gemm", sized(5, 5, 33, {{"alpha", 1e34}, {"beta", 1e-20}})), "accepted");
}

TEST(Gemm, PassesHonestSumsAndFailsTf32AndALostTermAtAnyDepth) {
  for (const size_t k : {1, 2, 61, 4096, 65536}) {
    SCOPED_TRACE(k);
    const Checker checker("gemm", k < 5000 ? sized(7, 9, k) : sized(3, 3, k));
    for (const Summation honest : {serial<float>, fused, halving<1>, halving<1024>}) {
      EXPECT_THAT(checker.check_kernel(gemm(checker, honest)), passes());
    }
    EXPECT_THAT(checker.check_kernel(gemm(checker, tf32)), fails());
    EXPECT_THAT(checker.check_kernel(gemm(checker, without_the_last)), fails());
  }
}

TEST(Gemm, FailsTf32WhereALongSumsBoundWouldHideIt) {
  const Checker checker("gemm", sized(2, 1, 1 << 21));
  EXPECT_THAT(checker.check_kernel(gemm(checker)), passes());
  EXPECT_THAT(checker.check_kernel(gemm(checker, tf32)), fails());
}

void expect_narrowing_to_show(const Value::Map& params, std::initializer_list<const char*> inputs) {
  const Checker checker("gemm", params);
  for (uint64_t seed = 1; seed <= seeds(2); ++seed) {
    SCOPED_TRACE(checker.layout() + ", seed " + std::to_string(seed));
    EXPECT_THAT(checker.check_kernel(gemm(checker), seed), passes());
    for (const char* input : inputs) {
      for (const int digits : {8, 11}) {
        EXPECT_THAT(checker.check_kernel(narrowing(input, digits, gemm(checker)), seed), fails())
            << input;
      }
    }
  }
}

TEST(Gemm, FailsANarrowedCBiasOrFactorWhateverTheProductsSize) {
  for (const char* activation : {"none", "relu", "gelu"}) {
    for (const auto& [alpha, beta] : {std::pair{1.0, 1.0}, {-300.0, 0.001}, {0.02, -50.0}}) {
      for (const char* dtype : {"f32", "f16"}) {
        expect_narrowing_to_show(sized(2, 1, 5003,
                                       {{"dtype", dtype},
                                        {"out_dtype", "f32"},
                                        {"alpha", alpha},
                                        {"beta", beta},
                                        {"bias", "f32"},
                                        {"factor_dim", "m"},
                                        {"trans_a", alpha < 0},
                                        {"batch", 2},
                                        {"activation", activation}}),
                                 {"c", "bias", "factor"});
      }
    }
  }
  expect_narrowing_to_show(sized(1, 1, 300007, {{"bias", "f32"}}), {"bias"});
  expect_narrowing_to_show(sized(8, 8, 8192, {{"beta", 1.0}}), {"c"});
}

TEST(Gemm, FailsANarrowedBiasThatA16BitAnswerWouldRoundAway) {
  for (const char* dtype : {"f16", "bf16"}) {
    for (const char* activation : {"none", "relu", "gelu"}) {
      expect_narrowing_to_show(
          sized(1, 2, 8192, {{"dtype", dtype}, {"bias", "f32"}, {"activation", activation}}),
          {"bias"});
    }
  }
}

TEST(Gemm, FailsTf32InEitherOperandOfASingleAnswer) {
  for (const size_t k : {1, 16384}) expect_narrowing_to_show(sized(1, 1, k), {"a", "b"});
}

TEST(Gemm, PassesAnEpilogueThatIsNotFusedButNoNarrowerStoreOrTanh) {
  for (const auto& [dtype, type] : {std::pair{"f16", ASSAY_F16}, {"bf16", ASSAY_BF16}}) {
    for (const char* activation : {"none", "relu", "gelu"}) {
      for (const double alpha : {1.0, 7.0, -0.3}) {
        const Checker checker("gemm", sized(9, 13, 150,
                                            {{"dtype", dtype},
                                             {"bias", alpha > 0 ? dtype : "f32"},
                                             {"alpha", alpha},
                                             {"beta", 1.0},
                                             {"activation", activation}}));
        for (uint64_t seed = 1; seed <= seeds(2); ++seed) {
          SCOPED_TRACE(testing::Message() << dtype << activation << alpha << ", seed " << seed);
          for (const Finish& finish : {Finish{type}, {ASSAY_F64, type}, {type, type, 11}}) {
            EXPECT_THAT(checker.check_kernel(gemm(checker, fused, finish), seed), passes());
            EXPECT_THAT(checker.check_kernel(gemm(checker, without_the_last, finish), seed),
                        fails());
          }
        }
      }
    }
  }
  const auto check_kernel = [](const char* dtype, Finish finish) {
    const Checker checker(
        "gemm", sized(19, 23, 16, {{"dtype", dtype}, {"bias", dtype}, {"activation", "gelu"}}));
    return checker.check_kernel(gemm(checker, serial<double>, finish));
  };
  EXPECT_THAT(check_kernel("f16", {ASSAY_BF16}), fails());
  EXPECT_THAT(check_kernel("f16", {.tanh_digits = 8}), fails());
  EXPECT_THAT(check_kernel("f32", {ASSAY_F16}), fails());
  EXPECT_THAT(check_kernel("f32", {.tanh_digits = 11}), passes());
  EXPECT_THAT(check_kernel("f32", {.tanh_digits = 10}), fails());
  EXPECT_THAT(check_kernel("f64", {.tanh_digits = 24}), fails());
}

TEST(Gemm, HoldsAWiderAccumulatorToItsOwnPrecision) {
  for (const char* key : {"dtype", "acc_dtype"}) {
    const Checker checker("gemm", sized(9, 7, 300, {{key, "f64"}}));
    EXPECT_THAT(checker.check_kernel(gemm(checker, serial<double>)), passes());
    EXPECT_THAT(checker.check_kernel(gemm(checker, fused)), fails());
  }
}

TEST(Gemm, With16BitInputsPassesTruncationAndFailsANarrowAccumulator) {
  for (const size_t k : {64, 8192}) {
    for (const char* out_dtype : {"f16", "f32"}) {
      const Checker checker("gemm", sized(7, 9, k, {{"dtype", "f16"}, {"out_dtype", out_dtype}}));
      EXPECT_THAT(checker.check_kernel(gemm(checker, truncating<false>)), passes());
      EXPECT_THAT(checker.check_kernel(gemm(checker, truncating<true>)), passes());
      EXPECT_THAT(checker.check_kernel(gemm(checker, summed_in_f16)), fails());
    }
  }
}

TEST(Gemm, SparseIntegersStillShowALostLastTerm) {
  for (const bool trans : {false, true}) {
    const Checker checker(
        "gemm", sized(2, 2, 100003, {{"dtype", "bf16"}, {"trans_a", trans}, {"trans_b", trans}}));
    Tensors t = checker.inputs(1);
    gemm(checker, without_the_last)(t);
    EXPECT_THAT(checker.check(t, 1), EndsWith("4 of 4 are off"));
  }
}

TEST(Gemm, AcceptsInfinityOnlyWhereTheAnswerOverflows) {
  const Checker checker("gemm", sized(1, 1, 1, {{"dtype", "f16"}}));
  EXPECT_THAT(checker.check({{"a", {300}}, {"b", {300}}, {"d", {HUGE_VAL}}}), passes());
  EXPECT_THAT(checker.check({{"a", {300}}, {"b", {-300}}, {"d", {HUGE_VAL}}}), fails());
  EXPECT_THAT(checker.check({{"a", {300}}, {"b", {200}}, {"d", {HUGE_VAL}}}), fails());
}

/// Just too dear to check whole.
Value::Map large(Value::Map more) {
  more.emplace_back("batch", 2);
  return sized(167, 173, 263, std::move(more));
}

TEST(Gemm, AProjectionFindsOneWrongElementThatTheSampleMisses) {
  for (const Value::Map& form : std::vector<Value::Map>{
           {{"trans_a", true}},
           {{"dtype", "bf16"}, {"trans_b", true}, {"beta", 1.0}, {"factor_dim", "n"}},
           {{"dtype", "f16"}, {"alpha", -0.3}, {"beta", -0.7}, {"activation", "relu"}},
           {{"dtype", "bf16"}, {"bias", "f32"}, {"factor_dim", "m"}, {"activation", "gelu"}}}) {
    const Checker checker("gemm", large(form));
    SCOPED_TRACE(checker.layout());
    Tensors t = checker.inputs(checker.last_pattern());
    gemm(checker)(t);
    EXPECT_THAT(checker.check(t, checker.last_pattern()), EndsWith("by projection"));
    // The sample takes one row of each pair, so it misses this element or the one below it.
    std::string verdicts;
    for (const size_t row : {50, 51}) {
      double& element = t["d"][(167 + row) * 173 + 99];
      element += 2;
      const std::string verdict = checker.check(t, checker.last_pattern());
      EXPECT_THAT(verdict, StartsWith("wrong: d[1, " + std::to_string(row) + ", 99] is "));
      verdicts += verdict;
      element -= 2;
    }
    EXPECT_THAT(verdicts, HasSubstr("rows that fail a projection: 1"));
  }
}

TEST(Gemm, UnderAnActivationIntegersShowARowOrColumnTakenFromItsNeighbour) {
  for (const char* dtype : {"f32", "f16", "bf16"}) {
    for (const size_t k : {4, 64, 512, 1024, 1025, 5000}) {
      const Checker checker("gemm", sized(2, 2, k, {{"dtype", dtype}, {"activation", "relu"}}));
      SCOPED_TRACE(checker.layout());
      Tensors t = checker.inputs(checker.last_pattern());
      gemm(checker)(t);
      EXPECT_THAT(checker.check(t, checker.last_pattern()), passes());
      const Numbers d = t["d"];
      t["d"] = {d[2], d[3], d[2], d[3]};
      EXPECT_THAT(checker.check(t, checker.last_pattern()), fails());
      t["d"] = {d[1], d[1], d[3], d[3]};
      EXPECT_THAT(checker.check(t, checker.last_pattern()), fails());
    }
  }
}

TEST(Gemm, UnderAnActivationPassesAKernelThatScalesEachTerm) {
  const Summation scaling = [](const double* a, const double* b, size_t k) {
    float sum = 0;
    for (size_t p = 0; p < k; ++p) sum += static_cast<float>(0.7 * a[p] * b[p]);
    return sum / 0.7;
  };
  for (const size_t k : {256, 1024, 4000}) {
    const Checker checker("gemm", sized(9, 7, k, {{"alpha", 0.7}, {"activation", "relu"}}));
    EXPECT_THAT(checker.check_kernel(gemm(checker, scaling)), passes());
  }
}

TEST(Gemm, ClaimsNoProjectionWhereRoundingHidesTheSums) {
  const Checker checker("gemm", large({{"dtype", "bf16"}, {"alpha", 0.001}, {"bias", "bf16"}}));
  EXPECT_THAT(checker.check_kernel(gemm(checker)), "passed: a sample");
}

TEST(Gemm, ASampleHoldsTheCornersAndWhatAChangedInputReaches) {
  const Checker checker("gemm", large({}));
  Tensors t = checker.inputs(0);
  gemm(checker)(t);
  EXPECT_THAT(checker.check(t), "passed: a sample");
  for (const size_t row : {50, 51}) {
    Tensors stale = t;
    stale["a"][row * 263 + 5] += 1;
    EXPECT_THAT(checker.check(stale, 0, 0, {row * 263 + 5}), fails());
    Tensors faulty = t;
    faulty["d"][row * 173 + row] += 1;
    EXPECT_THAT(checker.check(faulty, 0, 2, {row * 173 + row}), fails());
  }
  t["d"].back() += 0.01;
  EXPECT_THAT(checker.check(t), StartsWith("wrong: d[1, 166, 172]"));
}

}  // namespace
}  // namespace assay::test
