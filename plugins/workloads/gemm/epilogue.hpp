// From a sum of products to what an element of d should be, and back.
#pragma once

#include <cmath>

#include <assay/tally.hpp>

#include "inputs.hpp"
#include "layout.hpp"

namespace assay::gemm {

/// What one element of d takes from the tensors other than a and b.
struct Extras {
  double factor = 1;
  double c = 0;
  double bias = 0;
};

class Epilogue {
 public:
  Epilogue(const Gemm& gemm, Pattern pattern);

  /// `magnitudes` is the sum of the products' magnitudes.
  Expected expect(double sum, double magnitudes, const Extras& extras) const;

  /// The whole sum that most likely led to `found`. On positive numbers an activation is nearly the
  /// identity. It is a guess: confirm it with `expect`.
  double guess_sum(double found, const Extras& extras) const;

 private:
  static bool is_small_integer(double x) { return x == std::trunc(x) && std::abs(x) <= 8; }

  Expected perhaps_stored(Expected x) const;

  double alpha_;
  double beta_;
  Activation activation_;
  assay_dtype out_dtype_;
  bool may_round_before_bias_;
  double roundoff_;
  double tanh_error_;
  double tolerance_ = 0;
  double addend_tolerance_ = 0;
  double slack_ = 0;
};

}  // namespace assay::gemm
