// The parameters of `gemm`: d = activation(alpha factor a b + beta c + bias).
#pragma once

#include <optional>
#include <vector>

#include "input_type.hpp"

namespace assay {

enum class Activation { none, relu, gelu };
enum class FactorDim { none, m, n };

/// As a suite writes them.
const char* name_of(Activation activation);
const char* name_of(FactorDim dimension);

struct GemmParams : InputType {
  /// The schema. Each member has the name of its field.
  static std::vector<Field> fields();
  explicit GemmParams(const Value& params);

  bool has_c() const { return beta != 0; }
  bool has_factor() const { return factor_dim != FactorDim::none; }
  /// Whether it asks for more than BLAS's alpha a b + beta c.
  bool has_fused_epilogue() const {
    return bias_dtype || has_factor() || activation != Activation::none;
  }

  uint64_t batch, m, n, k;
  assay_dtype out_dtype, acc_dtype;
  bool trans_a, trans_b;
  uint64_t lda, ldb, ldc, ldd;
  double alpha, beta;
  std::optional<assay_dtype> bias_dtype;  ///< The field `bias`.
  Activation activation;
  FactorDim factor_dim;
};

}  // namespace assay
