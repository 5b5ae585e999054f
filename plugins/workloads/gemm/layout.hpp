// A GEMM's tensors, and where its parameters put their elements.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <assay/tensor.hpp>
#include <assay/workload.h>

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

  /// Calls `body(part)` for the parts of a run that lie from step `from` to just before `to`.
  template <class Body>
  void for_steps(const assay_elements& run, uint64_t element_bytes, uint64_t from, uint64_t to,
                 const Body& body) const {
    const uint64_t width = lines_are_rows ? 1 : lines;
    const uint64_t period = width * depth;
    const uint64_t end = run.first + run.count;
    for (uint64_t start = run.first / period * period; start < end; start += period) {
      const uint64_t first = std::max(start + from * width, run.first);
      const uint64_t last = std::min(start + to * width, end);
      if (first >= last) continue;
      body(assay_elements{sizeof run, run.tensor, first, last - first,
                          static_cast<char*>(run.data) + (first - run.first) * element_bytes});
    }
  }
};

struct Gemm : QuantisedGemmParams {
  /// Throws Invalid if a stride is too short, or alpha or beta too far from 1. With `group_count`,
  /// b has that many matrices, and an input says which of them each row of a meets.
  explicit Gemm(const Value& params, uint64_t group_count = 0);

  bool factor_by_row() const { return factor_dim == FactorDim::m; }

  uint64_t matrices_in_b() const { return groups > 0 ? groups : batch; }

  uint64_t groups;
  Operand a, b;
  std::vector<Tensor> tensors;
  /// Their places in `tensors`, if they are in use.
  std::optional<size_t> c, bias, factor, scales_of_a, scales_of_b, offsets;
  size_t d;

 private:
  void require_in_range(const std::string& name, double value, double scaled) const;
  void require_sums_to_fit() const;
  size_t add_scales(const char* name, const Scales& scales, uint64_t matrices);
  size_t add(const Tensor& tensor);
  size_t add_matrix(const char* name, uint32_t role, assay_dtype type, uint64_t rows,
                    uint64_t columns, uint64_t stride, uint64_t matrices);
};

}  // namespace assay::gemm
