// Rows of attention worked out from the definition, in f64, each with the error that it may have.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include <assay/tally.hpp>
#include <assay/whole_products.hpp>

namespace assay::attention {

/// What honest kernels may lose, for one type and one pattern.
struct Allowances {
  double score;      ///< Of the sum of |q k|, scaled.
  double weight;     ///< Of each weight alone: exp, rescaling, and rounding it to 16 bits.
  double product;    ///< Of the sum of |weight v|.
  double common;     ///< Of the answer: the sum of the weights, and whatever they all share.
  double underflow;  ///< Absolute: weights that f16 cannot hold.

  /// With `equal_weights` every score is zero, so the weights' roundings are all the same one.
  Allowances(assay_dtype dtype, uint64_t head_dim, uint64_t keys, bool equal_weights) {
    const assay_dtype wide = computed_in(dtype);
    const double roundoff = precision_of(wide).roundoff;
    const Precision narrow = dtype == wide ? Precision{} : precision_of(dtype);
    const auto count = static_cast<double>(keys);
    score = product_tolerance(dtype, wide, head_dim);
    // Sums of one 16-bit weight and its negative are exact, so matrix units truncate nothing.
    product = equal_weights ? sum_tolerance(wide) : product_tolerance(dtype, wide, keys);
    weight = equal_weights ? 0 : 64 * roundoff + narrow.roundoff;
    underflow = equal_weights ? 0 : 8 * std::sqrt(count) * narrow.underflow;
    // The weights all have one sign, so their sum's errors grow with its length.
    common = (16 + 4 * std::sqrt(count)) * roundoff;
    if (equal_weights) common += narrow.roundoff + count * narrow.underflow;
  }
};

/// One query's softmax(q k / sqrt(head_dim)) v, fed a key at a time.
class Row {
 public:
  explicit Row(std::vector<double> query)
      : query_(std::move(query)), sums_(query_.size()), errors_(query_.size()) {
    const double scale = 1 / std::sqrt(static_cast<double>(query_.size()));
    for (double& element : query_) element *= scale;
  }

  /// Scores are far too small to overflow a double, so no maximum is taken off.
  void add(const double* key, const double* value, const Allowances& allowed) {
    const size_t width = query_.size();
    const double weight = std::exp(dot(query_.data(), key, width));
    const double error =
        weight * (allowed.score * absolute_dot(query_.data(), key, width) + allowed.weight);
    total_ += weight;
    total_error_ += error;
    const double term_error = error + weight * allowed.product;
    for (size_t i = 0; i < width; ++i) {
      sums_[i] += weight * value[i];
      errors_[i] += term_error * std::abs(value[i]);
    }
  }

  Expected expected(size_t i, const Allowances& allowed) const {
    const double value = sums_[i] / total_;
    const double share = allowed.common + total_error_ / total_;
    return {value, errors_[i] / total_ + share * std::abs(value) + allowed.underflow};
  }

 private:
  std::vector<double> query_;
  std::vector<double> sums_;
  std::vector<double> errors_;
  double total_ = 0;
  double total_error_ = 0;
};

}  // namespace assay::attention
