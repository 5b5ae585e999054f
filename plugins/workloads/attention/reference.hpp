// Rows of attention worked out from the definition, in f64, each with the error that it may have.
#pragma once

#include <optional>
#include <vector>

#include <assay/tally.hpp>

#include "inputs.hpp"

namespace assay::attention {

/// What honest kernels may lose, for one type and one pattern.
struct Allowances {
  double score;      ///< Of the sum of |q k|, scaled.
  double weight;     ///< Of each weight alone: exp, rescaling, and rounding it to 16 bits.
  double product;    ///< Of the sum of |weight v|.
  double common;     ///< Of the answer: the sum of the weights, and whatever they all share.
  double underflow;  ///< Absolute: weights that f16 cannot hold.

  Allowances(const AttentionParams& shape, uint64_t keys, Pattern pattern);
};

/// One query's softmax(q k / sqrt(head_dim)) v, fed a key at a time.
class Row {
 public:
  explicit Row(std::vector<double> query);

  /// A row's scores lie within 100 of each other, so taking off the first keeps exp within range.
  void add(const double* key, const double* value, const Allowances& allowed);

  Expected expected(size_t i, const Allowances& allowed) const;

 private:
  std::vector<double> query_;
  std::vector<double> sums_;
  std::vector<double> errors_;
  std::optional<double> first_score_;
  double total_ = 0;
  double total_error_ = 0;
};

}  // namespace assay::attention
