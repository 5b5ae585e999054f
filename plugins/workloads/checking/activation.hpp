// The references of activation functions, each with the error that good float code may make.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include <assay/tally.hpp>

namespace assay {

inline Expected expected_relu(Expected x) { return {std::max(x.value, 0.0), x.bound}; }

/// x times a gate between 0 and 1, whose slope keeps the product's below 1.13. Code that gets the
/// gate from 1 + tanh loses its relative precision for negative x, so the bound follows |x|.
inline Expected expected_gated(Expected x, double logit, double roundoff) {
  return {x.value / (1 + std::exp(-logit)), 1.13 * x.bound + 16 * roundoff * std::abs(x.value)};
}

/// The tanh form: (1 + tanh(z)) / 2 is the logistic function of 2z.
inline Expected expected_gelu(Expected x, double roundoff) {
  constexpr double root_of_two_over_pi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  const double z = root_of_two_over_pi * (x.value + 0.044715 * x.value * x.value * x.value);
  return expected_gated(x, 2 * z, roundoff);
}

inline Expected expected_silu(Expected x, double roundoff) {
  return expected_gated(x, x.value, roundoff);
}

/// GPUs compute 2^(x log2 e), and the rounding of that product costs in proportion to |x|.
inline Expected expected_exp(double x, double roundoff) {
  const double value = std::exp(x);
  return {value, (16 + 4 * std::abs(x)) * roundoff * value};
}

}  // namespace assay
