// The parameters of `peak`: n independent chains of multiply-adds.
#pragma once

#include <vector>

#include "input_type.hpp"

namespace assay {

struct PeakParams : InputType {
  /// The schema. Each member has the name of its field.
  static std::vector<Field> fields();
  explicit PeakParams(const Value& params);

  bool on_matrix_units;  ///< The field `unit`.
  uint64_t steps, n;
};

}  // namespace assay
