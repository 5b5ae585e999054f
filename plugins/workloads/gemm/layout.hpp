// A GEMM's tensors, and where its parameters put their elements.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <assay/tensor.hpp>

#include "params/gemm.hpp"

namespace assay::gemm {

/// a or b, seen as lines that each run along k: the rows of a, the columns of b.
struct Operand {
  size_t tensor;
  uint64_t lines;
  uint64_t depth;
  bool lines_are_rows;  ///< As it is stored.

  uint64_t index(uint64_t matrix, uint64_t line, uint64_t step) const {
    return matrix * lines * depth + (lines_are_rows ? line * depth + step : step * lines + line);
  }
  uint64_t line_of(uint64_t index) const {
    return (lines_are_rows ? index / depth : index) % lines;
  }
};

struct Gemm : GemmParams {
  /// Throws Invalid if a stride is too short, or alpha or beta too far from 1.
  explicit Gemm(const Value& params);

  bool factor_by_row() const { return factor_dim == FactorDim::m; }

  Operand a, b;
  std::vector<Tensor> tensors;
  std::optional<size_t> c, bias, factor;  ///< Their places in `tensors`, if they are in use.
  size_t d;

 private:
  void require_in_range(const std::string& name, double value, double scaled) const;
  size_t add(const Tensor& tensor);
  size_t add_matrix(const char* name, uint32_t role, assay_dtype type, uint64_t rows,
                    uint64_t columns, uint64_t stride);
};

}  // namespace assay::gemm
