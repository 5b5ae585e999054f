#include "activation.hpp"

#include <cmath>
#include <numbers>

namespace assay {
namespace {

/// x times a gate between 0 and 1, whose slope keeps the product's below 1.13. Code that gets the
/// gate from 1 + tanh loses its relative precision for negative x, so the bound follows |x|.
/// That tanh may be off by the share `tanh_error`, except where it is 1 or -1 even in f64.
Expected expected_gated(Expected x, double logit, double roundoff, double tanh_error) {
  const double gate = 1 / (1 + std::exp(-logit));
  const double half_tanh = std::abs(logit) < 40 ? std::abs(gate - 0.5) : 0;
  return {x.value * gate,
          1.13 * x.bound + (16 * roundoff + tanh_error * half_tanh) * std::abs(x.value)};
}

}  // namespace

Expected expected_gelu(Expected x, double roundoff, double tanh_error) {
  constexpr double root_of_two_over_pi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  const double z = root_of_two_over_pi * (x.value + 0.044715 * x.value * x.value * x.value);
  return expected_gated(x, 2 * z, roundoff, tanh_error);  // (1 + tanh(z)) / 2 is logistic(2z).
}

Expected expected_silu(Expected x, double roundoff, double tanh_error) {
  return expected_gated(x, x.value, roundoff, tanh_error);
}

Expected expected_exp(double x, double roundoff) {
  const double value = std::exp(x);
  return {value, (16 + 4 * std::abs(x)) * roundoff * value};
}

}  // namespace assay
