// The parameters that give a product's operands 8 or 4 bits, and scales.
#pragma once

#include <string>
#include <vector>

#include <assay/schema.hpp>
#include <assay/tensor.h>

namespace assay {

enum class Scaling { none, tensor, row, block };

/// The scales of a or b. A line runs along k: it is a row of a, or a column of b.
struct Scales {
  Scaling by;
  assay_dtype dtype;
  uint64_t block;     ///< The steps along k that share a scale: all of them, unless it is by block.
  uint64_t per_line;  ///< Blocks. The last may be short.
  uint64_t lines;

  explicit operator bool() const { return by != Scaling::none; }
  uint64_t line_stride() const { return by == Scaling::tensor ? 0 : per_line; }
  uint64_t matrix_stride() const { return by == Scaling::tensor ? 1 : lines * per_line; }
  uint64_t index(uint64_t matrix, uint64_t line, uint64_t step) const {
    return matrix * matrix_stride() + line * line_stride() + step / block;
  }
};

struct Quantisation {
  /// dtype, b_dtype, scale, a_scale, scale_dtype, scale_block and out_dtype. `all_floats` offers
  /// f64 and tf32 too.
  static std::vector<Field> type_fields(bool all_floats);
  /// It also reads m, n and k. Throws Invalid for types and scales that do not go together.
  explicit Quantisation(const Value& params);

  /// Whether an operand has 8 bits or fewer.
  bool is_quantised() const;

  assay_dtype b_dtype;  ///< Of one value, so never packed; f32 for tf32.
  Scales a_scales, b_scales;
};

/// An expression for a field's default: whether that parameter names a type of 8 bits or fewer.
std::string is_narrow_expression(const std::string& parameter);

}  // namespace assay
