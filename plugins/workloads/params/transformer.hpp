// The parameters of the operators between a transformer's matrix products.
#pragma once

#include <vector>

#include <assay/schema.hpp>
#include <assay/tensor.h>

namespace assay {

/// Of `softmax` and `swiglu`.
struct RowParams {
  /// The schema. Each member has the name of its field.
  static std::vector<Field> fields();
  explicit RowParams(const Value& params);

  assay_dtype dtype;
  uint64_t rows, columns;
};

/// y = x / sqrt(mean(x²) + epsilon) · weight, for each row.
struct RmsNormParams : RowParams {
  static std::vector<Field> fields();
  explicit RmsNormParams(const Value& params);

  double epsilon;
};

/// Rotary position embedding: each pair of a head's elements turns by an angle from a table.
struct RopeParams {
  static std::vector<Field> fields();
  explicit RopeParams(const Value& params);

  uint64_t pairs() const { return head_dim / 2; }

  assay_dtype dtype;
  uint64_t tokens, heads, head_dim, context;
  bool pairs_adjacent;  ///< The field `pairing`. If not, element i pairs with i + head_dim / 2.
  double theta;
};

}  // namespace assay
