#include "epilogue.hpp"

#include <algorithm>

#include "checking/activation.hpp"

namespace assay::gemm {

Epilogue::Epilogue(const Gemm& gemm, Pattern pattern)
    : alpha_(gemm.alpha),
      beta_(gemm.beta),
      activation_(gemm.activation),
      out_dtype_(gemm.out_dtype),
      may_round_before_bias_(dtype_bytes(out_dtype_) == 2 && gemm.bias),
      roundoff_(precision_of(gemm.acc_dtype).roundoff),
      tanh_error_(gemm.acc_dtype == ASSAY_F32 ? hardware_tanh_error : 0) {
  const bool on_integers = pattern == Pattern::integers;
  if (on_integers && is_small_integer(alpha_) && is_small_integer(beta_)) return;
  const uint64_t terms = pattern == Pattern::one_term ? 1 : gemm.k;  // Zeros round nothing.
  tolerance_ = product_tolerance(gemm.as_precise(), gemm.acc_dtype, terms);
  // A sum that starts from beta c or the bias rounds to their last place at every step.
  addend_tolerance_ =
      sum_tolerance(gemm.acc_dtype) + 4 * std::sqrt(static_cast<double>(terms)) * roundoff_;
  // Few distinct values round alike, again and again, so the reals' bound is too tight for them.
  // Their task is only to tell one whole sum from the next.
  if (!on_integers) return;
  slack_ = 0.25;
  addend_tolerance_ = sum_tolerance(gemm.acc_dtype) + static_cast<double>(gemm.k) * roundoff_;
}

Expected Epilogue::expect(double sum, double magnitudes, const Extras& extras) const {
  const double scale = alpha_ * extras.factor;
  const double addends = std::abs(beta_ * extras.c) + std::abs(extras.bias);
  Expected linear{
      scale * sum + beta_ * extras.c,
      std::abs(scale) * (tolerance_ * magnitudes + slack_) + addend_tolerance_ * addends};
  if (may_round_before_bias_) linear = perhaps_stored(linear);
  linear.value += extras.bias;
  switch (activation_) {
    case Activation::relu: return expected_relu(linear);
    case Activation::gelu:
      if (dtype_bytes(out_dtype_) == 2) linear = perhaps_stored(linear);
      // Past 10 it is the identity even in f64, and most sums of integers lie there.
      if (linear.value < 10) return expected_gelu(linear, roundoff_, tanh_error_);
      return {linear.value, linear.bound + 16 * roundoff_ * linear.value};
    default: return linear;
  }
}

double Epilogue::guess_sum(double found, const Extras& extras) const {
  if (alpha_ == 0) return 0;
  constexpr double rounder = 0x1.8p52;  // Doubles of this size are whole.
  return (found - beta_ * extras.c - extras.bias) / (alpha_ * extras.factor) + rounder - rounder;
}

/// A library may store d and then add the bias or apply the activation in a kernel of its own, as
/// cuBLASLt does. Rounding keeps the order of numbers, so what it stores lies between the rounded
/// ends of x's range, and an x that the type holds exactly gains no room. Nor does relu, which
/// gives the same whether rounding comes before it or after.
Expected Epilogue::perhaps_stored(Expected x) const {
  const double moved = std::max(rounded(out_dtype_, x.value + x.bound) - x.value,
                                x.value - rounded(out_dtype_, x.value - x.bound));
  return {x.value, std::isfinite(moved) ? std::max(x.bound, moved) : x.bound};
}

}  // namespace assay::gemm
