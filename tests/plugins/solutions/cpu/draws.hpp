// Seeded random problems, with sizes of 1, primes, and sizes on both sides of a tile's edge.
#pragma once

#include <initializer_list>
#include <string>

#include <gtest/gtest.h>

#include <assay/dtype.hpp>
#include <assay/text.hpp>

#include "tests/support/rig.hpp"

namespace assay::test {

class Draws {
 public:
  explicit Draws(uint64_t seed) : state_(seed) {}

  int upto(int most) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<int>((state_ >> 33U) % static_cast<uint64_t>(most + 1));
  }
  bool coin() { return upto(1) == 1; }
  template <class Choice>
  Choice one_of(std::initializer_list<Choice> choices) {
    return choices.begin()[upto(static_cast<int>(choices.size()) - 1)];
  }
  int size(int most) {
    const int special = one_of({1, 2, 7, 13, 16, 31, 48, 64, 67, 97});
    return coin() && special <= most ? special : 1 + upto(most - 1);
  }
  const char* dtype() { return one_of({"f32", "f32", "f64", "f16", "bf16"}); }

  const char* narrow_dtype() { return one_of({"i8", "i4", "f8e4m3", "f8e5m2", "f4e2m1"}); }

  /// Scales of this kind for b, and for a narrow a.
  Value with_scales(Value params, const std::string& kind) {
    params.set("scale", kind);
    params.set("a_scale", is_narrow(dtype_named(params["dtype"].text())) ? kind : "none");
    params.set("scale_dtype",
               kind == "none" ? "f32" : one_of({"f32", "f16", "bf16", "f8e8m0", "f8e4m3"}));
    params.set("scale_block", one_of({2, 16, 16, 22, 32, 32, 48, 64, 128, 128, 384}));
    return params;
  }

  /// In any layout that the types allow, with any scales.
  Value quantised_gemm(const std::string& a, const std::string& b, int m, int n, int k) {
    const bool trans_a = dtype_bits(dtype_named(a)) != 4 && upto(3) == 0;
    const bool trans_b = dtype_bits(dtype_named(b)) == 4 || upto(3) != 0;
    Value params = with_scales(Value::Map{{"m", m},
                                          {"n", n},
                                          {"k", k},
                                          {"batch", one_of({1, 1, 2})},
                                          {"dtype", a},
                                          {"b_dtype", b},
                                          {"trans_a", trans_a},
                                          {"trans_b", trans_b},
                                          {"lda", (trans_a ? m : k) + 2 * padding()},
                                          {"ldb", (trans_b ? k : n) + 2 * padding()}},
                               one_of({"none", "tensor", "row", "block", "block", "block"}));
    if (params["a_scale"] != "none" && coin())
      params.set("a_scale", one_of({"none", "tensor", "row"}));
    if (coin()) params.set("out_dtype", "f32");
    return params;
  }

  /// With all that BLAS has but beta.
  Value plain_gemm(const char* type) {
    const int m = size(100);
    const int n = size(150);
    const int k = size(130);
    const bool trans_a = coin();
    const bool trans_b = coin();
    return Value::Map{{"m", m},
                      {"n", n},
                      {"k", k},
                      {"batch", one_of({1, 1, 2, 3})},
                      {"dtype", type},
                      {"trans_a", trans_a},
                      {"trans_b", trans_b},
                      {"lda", (trans_a ? m : k) + padding()},
                      {"ldb", (trans_b ? k : n) + padding()},
                      {"ldc", n + padding()},
                      {"ldd", n + padding()},
                      {"alpha", one_of({1.0, 1.0, -0.75})}};
  }

  Value conv2d(const char* type) {
    const bool depthwise = upto(3) == 0;
    const int groups = depthwise ? size(80) : one_of({1, 1, 2, 3});
    const int r = one_of({1, 2, 3, 3, 5});
    const int s = one_of({1, 2, 3, 3});
    const int dilation = one_of({1, 1, 2, 3});
    const int pad = upto(3);
    const auto side = [&](int taps) {
      return std::max((taps - 1) * dilation + 1 - 2 * pad, 1) + upto(9);
    };
    return Value::Map{{"batch", 1 + upto(2)},
                      {"h", side(r)},
                      {"w", side(s)},
                      {"c", groups * (depthwise ? 1 : size(20))},
                      {"k", groups * (depthwise ? 1 : size(70 / groups))},
                      {"r", r},
                      {"s", s},
                      {"stride", one_of({1, 1, 2, 3})},
                      {"pad", pad},
                      {"dilation", dilation},
                      {"groups", groups},
                      {"dtype", type}};
  }

 private:
  int padding() { return one_of({0, 0, 1, 5}); }

  uint64_t state_;
};

inline std::string map_text(const Value& map) {
  std::string text;
  for (const auto& [name, value] : map.map()) {
    text += " " + name + "=";
    text += value.is_text()     ? value.text()
            : value.is_number() ? number_text(value.real())
                                : (value.flag() ? "true" : "false");
  }
  return text;
}

/// Runs it through every check of the verifier.
inline TrialOutcome expect_right(const Trial& trial) {
  TrialOutcome outcome = run_trial(trial);
  EXPECT_EQ(outcome.status, "ok") << outcome.message << "\n"
                                  << trial.workload << map_text(trial.params) << ";"
                                  << map_text(trial.knobs) << "; threads=" << trial.threads;
  return outcome;
}

}  // namespace assay::test
