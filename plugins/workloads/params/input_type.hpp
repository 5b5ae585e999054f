// The parameter `dtype` of a workload that matrix units can run, where it may also be tf32.
#pragma once

#include <string>

#include <assay/schema.hpp>
#include <assay/tensor.h>

namespace assay {

/// tf32 means f32 tensors whose elements have only the 11 binary digits that matrix units multiply.
/// Their products are then exact, and their sums have the bound of f16's.
struct InputType {
  explicit InputType(const Value& params);

  /// As a suite writes it.
  std::string type_name() const;
  /// A type with as many digits.
  assay_dtype as_precise() const { return is_tf32 ? ASSAY_F16 : dtype; }

  bool is_tf32;
  assay_dtype dtype;  ///< As it is stored, so f32 for tf32.
};

Field input_type_field(const char* help);

}  // namespace assay
