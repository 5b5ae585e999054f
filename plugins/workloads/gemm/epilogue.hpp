// From a sum of products to what an element of d should be, and back.
#pragma once

#include <assay/tally.hpp>

#include "checking/activation.hpp"
#include "form.hpp"

namespace assay::gemm {

/// What one element of d takes from the tensors other than a and b.
struct Extras {
  double factor = 1;
  double c = 0;
  double bias = 0;
};

class Epilogue {
 public:
  Epilogue(const Form& form, bool on_integers)
      : alpha_(form.alpha),
        beta_(form.beta),
        activation_(form.activation),
        roundoff_(precision_of(form.acc_dtype).roundoff) {
    if (on_integers && is_small_integer(alpha_) && is_small_integer(beta_)) return;
    tolerance_ = product_tolerance(form.dtype, form.acc_dtype, form.k);
    // A sum that starts from beta c or the bias rounds to their last place at every step.
    addend_tolerance_ =
        sum_tolerance(form.acc_dtype) + 4 * std::sqrt(static_cast<double>(form.k)) * roundoff_;
    // Few distinct values round alike, again and again, so the reals' bound is too tight for them.
    // Their task is only to tell one whole sum from the next.
    if (!on_integers) return;
    slack_ = 0.25;
    addend_tolerance_ = sum_tolerance(form.acc_dtype) + static_cast<double>(form.k) * roundoff_;
  }

  /// `magnitudes` is the sum of the products' magnitudes.
  Expected expect(double sum, double magnitudes, const Extras& extras) const {
    const double scale = alpha_ * extras.factor;
    const double addends = std::abs(beta_ * extras.c) + std::abs(extras.bias);
    const Expected linear{
        scale * sum + beta_ * extras.c + extras.bias,
        std::abs(scale) * (tolerance_ * magnitudes + slack_) + addend_tolerance_ * addends};
    switch (activation_) {
      case Activation::relu: return expected_relu(linear);
      case Activation::gelu:
        // Past 10 it is the identity even in f64, and most sums of integers lie there.
        if (linear.value < 10) return expected_gelu(linear, roundoff_);
        return {linear.value, linear.bound + 16 * roundoff_ * linear.value};
      default: return linear;
    }
  }

  /// The whole sum that most likely led to `found`. On positive numbers an activation is nearly the
  /// identity. It is a guess: confirm it with `expect`.
  double guess_sum(double found, const Extras& extras) const {
    if (alpha_ == 0) return 0;
    constexpr double rounder = 0x1.8p52;  // Doubles of this size are whole.
    return (found - beta_ * extras.c - extras.bias) / (alpha_ * extras.factor) + rounder - rounder;
  }

 private:
  static bool is_small_integer(double x) { return x == std::trunc(x) && std::abs(x) <= 8; }

  double alpha_;
  double beta_;
  Activation activation_;
  double roundoff_;
  double tolerance_ = 0;
  double addend_tolerance_ = 0;
  double slack_ = 0;
};

}  // namespace assay::gemm
