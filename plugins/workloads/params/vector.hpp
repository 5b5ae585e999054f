// The parameters of the workloads that pass once over vectors: `vector_add`, `bandwidth`,
// `elementwise` and `reduction`.
#pragma once

#include <assay/tensor.h>
#include <assay/value.hpp>

namespace assay {

enum class VectorOp { copy, scale, add, triad, relu, gelu, silu, exp, dot, sum, max };

/// As a suite writes it.
const char* name_of(VectorOp op);

/// The tensors are one or two inputs, and then the output.
struct VectorParams {
  explicit VectorParams(const Value& params);

  /// Whether the output is one element.
  bool reduces() const { return op == VectorOp::dot || op == VectorOp::sum || op == VectorOp::max; }

  assay_dtype dtype;
  uint64_t n;
  VectorOp op;  ///< `add` for vector_add, which has no such field.
};

}  // namespace assay
