// The parameters of `peak`: n independent chains of multiply-adds.
#pragma once

#include <vector>

#include "input_type.hpp"

namespace assay {

struct PeakParams : InputType {
  /// The schema. Each member has the name of its field.
  static std::vector<Field> fields();
  /// Throws Unsupported for a type of 8 or 4 bits, whose tensors differ, unless it is asked for.
  enum Types { wide_only, narrow_too };
  explicit PeakParams(const Value& params, Types types = wide_only);

  bool on_matrix_units;  ///< The field `unit`.
  uint64_t steps, n;
};

}  // namespace assay
