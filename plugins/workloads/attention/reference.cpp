#include "reference.hpp"

#include <cmath>

#include "checking/whole_products.hpp"

namespace assay::attention {

Allowances::Allowances(const AttentionParams& shape, uint64_t keys, Pattern pattern) {
  const assay_dtype dtype = shape.dtype;
  // Every score is then zero, so the weights' roundings are all the same one.
  const bool equal = pattern == equal_weights;
  const assay_dtype wide = computed_in(dtype);
  const double roundoff = precision_of(wide).roundoff;
  const Precision narrow = dtype == wide ? Precision{} : precision_of(dtype);
  const auto count = static_cast<double>(keys);
  score = product_tolerance(dtype, wide, shape.head_dim);
  // One product is far the largest, and each of the others is rounded to its last place.
  if (pattern == far_scores) score += 4 * std::sqrt(static_cast<double>(shape.head_dim)) * roundoff;
  // Sums of one 16-bit weight and its negative are exact, so matrix units truncate nothing.
  product = equal ? sum_tolerance(wide) : product_tolerance(dtype, wide, keys);
  weight = equal ? 0 : 64 * roundoff + narrow.roundoff;
  underflow = equal ? 0 : 8 * std::sqrt(count) * narrow.underflow;
  // The weights all have one sign, so their sum's errors grow with its length.
  common = (16 + 4 * std::sqrt(count)) * roundoff;
  if (equal) common += narrow.roundoff + count * narrow.underflow;
  // The sum stands still after the heavy keys, so a kernel that rescales by it for each key may
  // round the same way every time.
  if (pattern == few_heavy_keys) {
    const uint64_t since = keys - shape.fewest_keys() + heavy_keys_reach;
    common = (16 + 2 * static_cast<double>(since)) * roundoff;
  }
}

Row::Row(std::vector<double> query)
    : query_(std::move(query)), sums_(query_.size()), errors_(query_.size()) {
  const double scale = 1 / std::sqrt(static_cast<double>(query_.size()));
  for (double& element : query_) element *= scale;
}

void Row::add(const double* key, const double* value, const Allowances& allowed) {
  const size_t width = query_.size();
  const double score = dot(query_.data(), key, width);
  if (!first_score_) first_score_ = score;
  const double weight = std::exp(score - *first_score_);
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

Expected Row::expected(size_t i, const Allowances& allowed) const {
  const double value = sums_[i] / total_;
  const double share = allowed.common + total_error_ / total_;
  return {value, errors_[i] / total_ + share * std::abs(value) + allowed.underflow};
}

}  // namespace assay::attention
