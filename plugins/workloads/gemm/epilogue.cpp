#include "epilogue.hpp"

#include <algorithm>

#include "checking/activation.hpp"

namespace assay::gemm {
namespace {

bool is_fp8(assay_dtype dtype) { return dtype == ASSAY_F8E4M3 || dtype == ASSAY_F8E5M2; }

/// The error allowed to a quantised sum, as a share of the sum of its terms' magnitudes.
double quantised_tolerance(const Gemm& gemm, Pattern pattern) {
  const double plain = sum_tolerance(ASSAY_F32);
  const auto terms = static_cast<double>(gemm.k);
  if (pattern == Pattern::codes || pattern == Pattern::one_term) return plain;
  // Terms of one sign pile up, and each may be rounded to the last place of them all.
  if (pattern == Pattern::extremes || pattern == Pattern::cancelling)
    return plain + terms * precision_of(ASSAY_F32).roundoff;
  if (is_integer(gemm.dtype)) return plain;  // Only the scales round.
  const double sums = product_tolerance(gemm.dtype, ASSAY_F32, gemm.k);
  if (pattern == Pattern::integers) return sums;
  // The fp8 units of Hopper and Ada keep 13 bits after the leading one of the largest addend, and
  // libraries move their sum into f32 after about 128 terms. Those runs' errors are independent.
  if (is_narrow(gemm.dtype) && (is_fp8(gemm.dtype) || is_fp8(gemm.b_dtype)))
    return sums + 16 * 0x1p-13 * std::min(1.0, std::sqrt(128 / terms));
  // A scaled weight may be rounded to a's type. Those errors are independent too.
  if (dtype_bytes(gemm.dtype) == 2 && gemm.b_scales)
    return sums + precision_of(gemm.dtype).roundoff * std::min(1.0, 10 / std::sqrt(terms));
  return sums;
}

}  // namespace

Epilogue::Epilogue(const Gemm& gemm, Pattern pattern)
    : alpha_(gemm.alpha),
      beta_(gemm.beta),
      activation_(gemm.activation),
      out_dtype_(gemm.out_dtype),
      may_round_before_bias_(dtype_bytes(out_dtype_) == 2 && gemm.bias),
      roundoff_(precision_of(computed_in(gemm.acc_dtype)).roundoff),
      tanh_error_(gemm.acc_dtype != ASSAY_F64 ? hardware_tanh_error : 0) {
  if (out_dtype_ == ASSAY_I32) return;
  const assay_dtype sums = computed_in(gemm.acc_dtype);
  const bool on_integers = pattern == Pattern::integers;
  if (on_integers && is_small_integer(alpha_) && is_small_integer(beta_)) return;
  const bool has_one_term = pattern == Pattern::one_term || pattern == Pattern::codes;
  const uint64_t terms = has_one_term ? 1 : gemm.k;  // Zeros round nothing.
  tolerance_ = gemm.is_quantised() ? quantised_tolerance(gemm, pattern)
                                   : product_tolerance(gemm.as_precise(), sums, terms);
  // A sum that starts from beta c or the bias rounds to their last place at every step.
  addend_tolerance_ = sum_tolerance(sums) + 4 * std::sqrt(static_cast<double>(terms)) * roundoff_;
  // Few distinct values round alike, again and again, so the reals' bound is too tight for them.
  // Their task is only to tell one whole sum from the next.
  if (!on_integers) return;
  slack_ = 0.25;
  addend_tolerance_ = sum_tolerance(sums) + static_cast<double>(gemm.k) * roundoff_;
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
