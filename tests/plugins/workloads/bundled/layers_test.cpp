// conv2d and attention.
#include <algorithm>
#include <array>
#include <cmath>

#include "checker.hpp"

namespace assay::test {
namespace {

using testing::EndsWith;
using testing::StartsWith;

/// A direct convolution in floats, of one image, with square sides and filters.
Kernel conv2d(const Checker& checker) {
  return [&params = checker.params()](Tensors& t) {
    const auto get = [&](const char* name) { return params[name].integer(); };
    const int64_t side = get("h"), c = get("c"), k = get("k"), r = get("r"), pad = get("pad");
    const int64_t stride = get("stride"), dilation = get("dilation"), groups = get("groups");
    const int64_t p = (side + 2 * pad - dilation * (r - 1) - 1) / stride + 1;
    const int64_t width = c / groups;
    const double *x = t["x"].data(), *f = t["f"].data();
    double* y = t["y"].data();
    for (int64_t at = 0; at < p * p * k; ++at) {
      float sum = 0;
      for (int64_t tap = 0; tap < r * r; ++tap) {
        const int64_t row = at / k / p * stride + tap / r * dilation - pad;
        const int64_t column = at / k % p * stride + tap % r * dilation - pad;
        if (row < 0 || row >= side || column < 0 || column >= side) continue;
        const double* inputs = x + (row * side + column) * c + at % k / (k / groups) * width;
        const double* weights = f + (at % k * r * r + tap) * width;
        for (int64_t i = 0; i < width; ++i) sum += static_cast<float>(inputs[i] * weights[i]);
      }
      y[at] = sum;
    }
  };
}

TEST(Conv2d, AgreesWithExamplesOnPaper) {
  const auto verdict = [](Value::Map params, const Numbers& y) {
    params.insert(params.end(), {{"h", 3}, {"c", 1}, {"r", 2}});
    return Checker("conv2d", params)
        .check({{"x", {1, 2, 3, 4, 5, 6, 7, 8, 9}}, {"f", {1, 2, 3, 4}}, {"y", y}});
  };
  EXPECT_THAT(verdict({}, {37, 47, 67, 77}), passes());
  EXPECT_THAT(verdict({}, {23, 33, 53, 63}), fails());  // The filter flipped.
  EXPECT_THAT(verdict({{"dilation", 2}}, {64}), passes());
  EXPECT_THAT(verdict({{"stride", 2}, {"pad", 1}}, {4, 18, 36, 77}), passes());

  const Checker grouped(
      "conv2d", {{"batch", 2}, {"h", 1}, {"w", 2}, {"c", 2}, {"r", 1}, {"s", 2}, {"groups", 2}});
  EXPECT_THAT(
      grouped.check(
          {{"x", {1, 2, 3, 4, 5, 6, 7, 8}}, {"f", {1, 10, 2, 20}}, {"y", {31, 84, 75, 172}}}),
      passes());
  EXPECT_EQ(grouped.problem().flops, 16);
}

TEST(Conv2d, RefusalsStartWithTheParameterToChange) {
  EXPECT_THAT(refusal("conv2d", {{"c", 6}, {"k", 4}, {"groups", 3}}), StartsWith("groups "));
  EXPECT_THAT(refusal("conv2d", {{"h", 9}, {"w", 4}, {"dilation", 2}}), StartsWith("s "));
}

TEST(Conv2d, PassesFloatsAndFailsTf32AndALostTap) {
  const Checker checker(
      "conv2d",
      {{"h", 11}, {"c", 10}, {"k", 6}, {"groups", 2}, {"stride", 2}, {"pad", 3}, {"dilation", 2}});
  EXPECT_EQ(checker.check_kernel(conv2d(checker)), "passed: every element");
  const auto with_filter = [&](void (*spoil)(Numbers&)) {
    return checker.check_kernel([&](Tensors& t) {
      const Numbers f = t["f"];
      spoil(t["f"]);
      conv2d(checker)(t);
      t["f"] = f;
    });
  };
  EXPECT_THAT(with_filter([](Numbers& f) { f.back() = 0; }), fails());
  EXPECT_THAT(with_filter([](Numbers& f) { f[0] = narrowed(f[0], 11); }), fails());
}

TEST(Conv2d, FailsTf32InEitherOperandOfALongSumOrASingleAnswer) {
  for (const Value::Map& params :
       std::vector<Value::Map>{{{"h", 3}, {"c", 20011}, {"k", 1}},
                               {{"h", 1}, {"c", 300}, {"k", 1}, {"r", 7}, {"pad", 3}},
                               {{"h", 3}, {"c", 1}}}) {
    const Checker checker("conv2d", params);
    for (uint64_t seed = 1; seed <= seeds(2); ++seed) {
      SCOPED_TRACE(checker.layout() + ", seed " + std::to_string(seed));
      EXPECT_THAT(checker.check_kernel(conv2d(checker), seed), passes());
      EXPECT_THAT(checker.check_kernel(narrowing("x", 11, conv2d(checker)), seed), fails());
      EXPECT_THAT(checker.check_kernel(narrowing("f", 11, conv2d(checker)), seed), fails());
    }
  }
}

using Line = std::array<float, 4>;
using Tile = std::array<Line, 4>;

/// Applies `transform` to each row, and then to each column.
Tile transformed(Tile tile, Line (*transform)(const Line&)) {
  for (int pass = 0; pass < 2; ++pass) {
    const Tile before = tile;
    for (size_t row = 0; row < 4; ++row) {
      const Line line = transform(before[row]);
      for (size_t column = 0; column < 4; ++column) tile[column][row] = line[column];
    }
  }
  return tile;
}

/// The 4x4 elements of one channel of a square plane from a corner on, with zeros outside it.
Tile tile_of(const double* plane, int64_t side, int64_t channels, int64_t top, int64_t left) {
  Tile tile{};
  for (int64_t at = 0; at < 16; ++at) {
    const int64_t row = top + at / 4, column = left + at % 4;
    if (row < 0 || row >= side || column < 0 || column >= side) continue;
    tile[at / 4][at % 4] = static_cast<float>(plane[(row * side + column) * channels]);
  }
  return tile;
}

/// Winograd's F(2x2, 3x3) in floats, for one square image and no groups.
Kernel winograd(const Checker& checker) {
  return [&params = checker.params()](Tensors& t) {
    const auto get = [&](const char* name) { return params[name].integer(); };
    const int64_t side = get("h"), c = get("c"), k = get("k"), pad = get("pad");
    const int64_t p = side + 2 * pad - 2, tiles = (p + 1) / 2;
    const double *x = t["x"].data(), *f = t["f"].data();
    double* y = t["y"].data();
    for (int64_t at = 0; at < tiles * tiles * k; ++at) {
      const int64_t top = at / k / tiles * 2, left = at / k % tiles * 2;
      Tile sums{};
      for (int64_t i = 0; i < c; ++i) {
        const Tile inputs =
            transformed(tile_of(x + i, side, c, top - pad, left - pad), [](const Line& d) {
              return Line{d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]};
            });
        const Tile weights =
            transformed(tile_of(f + at % k * 9 * c + i, 3, c, 0, 0), [](const Line& g) {
              return Line{g[0], (g[0] + g[1] + g[2]) / 2, (g[0] - g[1] + g[2]) / 2, g[2]};
            });
        for (int j = 0; j < 16; ++j)
          sums[j / 4][j % 4] += inputs[j / 4][j % 4] * weights[j / 4][j % 4];
      }
      const Tile out = transformed(sums, [](const Line& m) {
        return Line{m[0] + m[1] + m[2], m[1] - m[2] - m[3]};
      });
      for (int j = 0; j < 4; ++j) {
        const int64_t row = top + j / 2, column = left + j % 2;
        if (row < p && column < p) y[(row * p + column) * k + at % k] = out[j / 2][j % 2];
      }
    }
  };
}

TEST(Conv2d, PassesWinogradWithAnySeedAndFailsItInTf32) {
  for (const Value::Map& params :
       std::vector<Value::Map>{{{"h", 1}, {"c", 1}, {"k", 16}, {"pad", 2}},
                               {{"h", 9}, {"c", 1}, {"k", 32}, {"pad", 1}},
                               {{"h", 4}, {"c", 2}, {"k", 1}},
                               {{"h", 6}, {"c", 40}, {"k", 4}}}) {
    const Checker checker("conv2d", params);
    for (uint64_t seed = 1; seed <= seeds(16); ++seed) {
      SCOPED_TRACE(checker.layout() + ", seed " + std::to_string(seed));
      EXPECT_THAT(checker.check_kernel(winograd(checker), seed), passes());
      EXPECT_THAT(checker.check_kernel(narrowing("x", 11, winograd(checker)), seed), fails());
      EXPECT_THAT(checker.check_kernel(narrowing("f", 11, conv2d(checker)), seed), fails());
    }
  }
}

TEST(Conv2d, AProjectionFindsOneWrongElementThatTheSampleMisses) {
  const Checker checker(
      "conv2d", {{"h", 31}, {"c", 64}, {"k", 62}, {"groups", 2}, {"pad", 1}, {"dtype", "bf16"}});
  Tensors t = checker.inputs(1);
  conv2d(checker)(t);
  EXPECT_THAT(checker.check(t, 1), EndsWith("by projection"));
  std::string verdicts;
  for (const size_t filter : {40, 41}) {  // The sample takes one of the two.
    double& element = t["y"][(7 * 31 + 9) * 62 + filter];
    element += 1;
    const std::string verdict = checker.check(t, 1);
    EXPECT_THAT(verdict, StartsWith("wrong: y[0, 7, 9, " + std::to_string(filter) + "] is "));
    verdicts += verdict;
    element -= 1;
  }
  EXPECT_THAT(verdicts, testing::HasSubstr("pixels that fail a projection: 1"));
}

struct Habits {
  int weight_digits = 24;
  int input_digits = 24;
  float scale = 1;
  int64_t extra_keys = 0;
  int64_t lost_key = -1;
  const char* narrowed_input = "q";
};

/// One row of attention with an online softmax, in floats. Keys lie `stride` apart.
void attend(const double* q, const double* k, const double* v, int64_t keys, int64_t stride,
            int64_t width, const Habits& habits, double* o) {
  float largest = -INFINITY;
  float total = 0;
  for (int64_t key = 0; key < keys; ++key, k += stride, v += stride) {
    if (key == habits.lost_key) continue;
    float score = 0;
    for (int64_t i = 0; i < width; ++i) score += static_cast<float>(q[i] * k[i]);
    score *= habits.scale * 1.442695F / std::sqrt(static_cast<float>(width));
    const float shrink = std::exp2(largest - std::max(largest, score));
    largest = std::max(largest, score);
    const float weight = std::exp2(score - largest);
    total = total * shrink + weight;
    const double kept = narrowed(weight, habits.weight_digits);
    for (int64_t i = 0; i < width; ++i) o[i] = static_cast<float>(o[i] * shrink + kept * v[i]);
  }
  for (int64_t i = 0; i < width; ++i) o[i] /= total;
}

std::string check_attention(const Value::Map& params, const Habits& habits = {},
                            uint64_t seed = 1) {
  const Checker checker("attention", params);
  const auto get = [&](const char* name) { return checker.params()[name].integer(); };
  const int64_t heads = get("heads"), kv_heads = get("kv_heads"), seq = get("seq");
  const int64_t kv_seq = get("kv_seq"), width = get("head_dim");
  const Kernel kernel = [&](Tensors& t) {
    for (int64_t row = 0; row < get("batch") * seq * heads; ++row) {
      const int64_t query = row / heads % seq;
      const int64_t keys = checker.params()["causal"].flag() ? query + 1 + kv_seq - seq : kv_seq;
      const int64_t kv_head = row % heads / (heads / kv_heads);
      const int64_t first = (row / heads / seq * kv_seq * kv_heads + kv_head) * width;
      attend(&t["q"][row * width], &t["k"][first], &t["v"][first],
             std::min(keys + habits.extra_keys, kv_seq), kv_heads * width, width, habits,
             &t["o"][row * width]);
    }
  };
  return checker.check_kernel(narrowing(habits.narrowed_input, habits.input_digits, kernel), seed);
}

TEST(Attention, AgreesWithAnExampleOnPaper) {
  // Halved, the scores are 0 and ln 3, so the weights are a quarter and three quarters.
  const double s = 2 * std::log(3);
  Tensors t{{"q", {s, 0, 0, 0, s, 0, 0, 0}},
            {"k", {0, 0, 0, 0, 1, 0, 0, 0}},
            {"v", {4, 0, 8, -4, 0, 4, 8, 4}},
            {"o", {1, 3, 8, 2, 1, 3, 8, 2}}};
  const Checker full("attention", {{"heads", 1}, {"seq", 2}, {"head_dim", 4}});
  const Checker causal("attention", {{"heads", 1}, {"seq", 2}, {"head_dim", 4}, {"causal", true}});
  EXPECT_THAT(full.check(t), passes());
  EXPECT_THAT(causal.check(t), StartsWith("wrong: o[0, 0, 0, 0] is 1, expected 4"));
  t["o"] = {4, 0, 8, -4, 1, 3, 8, 2};
  EXPECT_THAT(causal.check(t), passes());
  EXPECT_EQ(full.problem().flops, 4 * 4 * 4);
  EXPECT_EQ(causal.problem().flops, 4 * 4 * 3);
}

TEST(Attention, RefusalsStartWithTheParameterToChange) {
  EXPECT_THAT(refusal("attention", {{"kv_heads", 3}}), StartsWith("kv_heads "));
  EXPECT_THAT(refusal("attention", {{"kv_seq", 8}, {"causal", true}}), StartsWith("kv_seq "));
}

TEST(Attention, PassesAnOnlineSoftmaxAndFailsAWrongScaleMaskOrKey) {
  for (const auto& [dtype, digits] : {std::pair{"f32", 24}, {"f16", 11}, {"bf16", 8}}) {
    for (const int kv_seq : {5, 3001}) {
      SCOPED_TRACE(testing::Message() << dtype << " " << kv_seq);
      const Value::Map params{{"heads", 4},     {"kv_heads", 2},    {"seq", 2},
                              {"head_dim", 13}, {"kv_seq", kv_seq}, {"causal", true},
                              {"dtype", dtype}};
      EXPECT_THAT(check_attention(params, {.weight_digits = digits}), passes());
      EXPECT_THAT(check_attention(params, {.scale = 1.04F}), fails());
      EXPECT_THAT(check_attention(params, {.extra_keys = 1}), fails());
      EXPECT_THAT(check_attention(params, {.lost_key = kv_seq / 2}), fails());
    }
  }
}

TEST(Attention, In16BitsFailsOneLostKeyAmongVeryMany) {
  for (const auto& [dtype, digits] : {std::pair{"f16", 11}, {"bf16", 8}}) {
    const Value::Map params{
        {"heads", 1}, {"seq", 1}, {"head_dim", 16}, {"kv_seq", 65536}, {"dtype", dtype}};
    EXPECT_THAT(check_attention(params, {.weight_digits = digits}), passes());
    EXPECT_THAT(check_attention(params, {.lost_key = 65535}), fails());
  }
}

TEST(Attention, OnEqualWeightsPassesSplitsThatAreEachNormalised) {
  constexpr int64_t keys = 100003, width = 8, equal_weights = 2;
  const Checker checker(
      "attention",
      {{"heads", 1}, {"seq", 1}, {"head_dim", width}, {"kv_seq", keys}, {"dtype", "f16"}});
  Tensors t = checker.inputs(equal_weights);
  for (const int64_t split : {1, 96, 30011}) {
    Numbers& o = t["o"] = Numbers(width);
    for (int64_t first = 0; first < keys; first += split) {
      const int64_t count = std::min(split, keys - first);
      Numbers part(width);
      attend(t["q"].data(), &t["k"][first * width], &t["v"][first * width], count, width, width, {},
             part.data());
      const float share = static_cast<float>(count) / static_cast<float>(first + count);
      for (int64_t i = 0; i < width; ++i) {
        o[i] = static_cast<float>(o[i] + share * static_cast<float>(part[i] - o[i]));
      }
    }
    EXPECT_THAT(checker.check(t, equal_weights), passes()) << split;
  }
}

TEST(Attention, FailsANarrowerType) {
  Value::Map params{{"batch", 2}, {"heads", 1}, {"seq", 4}, {"kv_seq", 1024}};
  EXPECT_THAT(check_attention(params), passes());
  EXPECT_THAT(check_attention(params, {.input_digits = 11}), fails());
  EXPECT_THAT(check_attention(params, {.weight_digits = 11}), fails());
  params.emplace_back("dtype", "f64");
  EXPECT_THAT(check_attention(params, {.input_digits = 53}), fails());
}

TEST(Attention, FailsTf32InAnyOperandOverVeryManyKeys) {
  for (const bool causal : {false, true}) {
    const Value::Map params{{"heads", 1},
                            {"seq", 2},
                            {"head_dim", 24},
                            {"kv_seq", causal ? 1030 : 30011},
                            {"causal", causal}};
    for (uint64_t seed = 1; seed <= seeds(1); ++seed) {
      SCOPED_TRACE(testing::Message() << causal << ", seed " << seed);
      EXPECT_THAT(check_attention(params, {}, seed), passes());
      EXPECT_THAT(check_attention(params, {.weight_digits = 11}, seed), fails());
      for (const char* input : {"q", "k", "v"}) {
        EXPECT_THAT(check_attention(params, {.input_digits = 11, .narrowed_input = input}, seed),
                    fails())
            << input;
      }
    }
  }
}

TEST(Attention, SamplesALargeProblemAndThenCoversItWithEqualWeights) {
  const Value::Map params{{"heads", 1}, {"seq", 700}, {"head_dim", 2}, {"causal", true}};
  EXPECT_THAT(check_attention(params), "passed: every element of equal weights");
  EXPECT_THAT(check_attention(params, {.lost_key = 699}), StartsWith("wrong: o[0, 699, 0, "));
}

}  // namespace
}  // namespace assay::test
