// The parameters of `gemm`: d = activation(alpha factor a b + beta c + bias).
#pragma once

#include <optional>
#include <vector>

#include "input_type.hpp"
#include "quantisation.hpp"

namespace assay {

enum class Activation { none, relu, gelu };
enum class FactorDim { none, m, n };

/// As a suite writes them.
const char* name_of(Activation activation);
const char* name_of(FactorDim dimension);

struct GemmParams : InputType {
  /// The schema. Each member has the name of its field.
  static std::vector<Field> fields();
  /// Throws Unsupported for a quantised problem, which needs QuantisedGemmParams.
  explicit GemmParams(const Value& params);
  static bool is_quantised(const Value& params);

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

 protected:
  struct AnyTypes {};
  GemmParams(const Value& params, AnyTypes /*tag*/);
};

/// Of any `gemm`, quantised or not.
struct QuantisedGemmParams : GemmParams, Quantisation {
  explicit QuantisedGemmParams(const Value& params);
  using Quantisation::is_quantised;
};

}  // namespace assay
