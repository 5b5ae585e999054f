// The values of a and b as a check needs them: with their scales, and matched up by group.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <assay/workload.hpp>

#include "layout.hpp"

namespace assay::gemm {

class ScaledOperand {
 public:
  /// `scales_tensor` is where the scales are, if it has any.
  ScaledOperand(const Evidence& evidence, const Operand& layout, const Scales& scales,
                std::optional<size_t> scales_tensor);

  /// Elements from `first` on, within one stored row.
  void read_run(uint64_t first, std::span<double> to) const;
  /// `steps` elements of each of `lines`, which rise, one line after another.
  void read_panel(uint64_t matrix, std::span<const uint64_t> lines, uint64_t first_step,
                  uint64_t steps, std::vector<double>& panel) const;

 private:
  void scale_along(uint64_t matrix, uint64_t line, uint64_t step, std::span<double> values) const;

  const Evidence& evidence_;
  const Operand& layout_;
  const Scales& scales_;
  std::vector<float> factors_;
};

struct Operands {
  Operands(const Evidence& evidence, const Gemm& gemm);

  /// The matrix of b that this row of this matrix of a meets.
  uint64_t matrix_of_b(uint64_t matrix, uint64_t row) const;

  ScaledOperand a, b;
  /// Where each group's rows start, and where the last one's end. Without groups, 0 and m.
  std::vector<uint64_t> offsets;
};

}  // namespace assay::gemm
