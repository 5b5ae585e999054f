#include "operands.hpp"

#include <algorithm>

#include <assay/sampling.hpp>

namespace assay::gemm {

ScaledOperand::ScaledOperand(const Evidence& evidence, const Operand& layout, const Scales& scales,
                             std::optional<size_t> scales_tensor)
    : evidence_(evidence), layout_(layout), scales_(scales) {
  if (!scales_tensor) return;
  constexpr uint64_t chunk = 16384;
  factors_.resize(element_count(evidence.tensor(*scales_tensor)));
  evidence.parallel(ceil_div(factors_.size(), chunk), [&](uint64_t task) {
    std::vector<double> values(std::min(chunk, factors_.size() - task * chunk));
    evidence.input(*scales_tensor, task * chunk, values);
    std::ranges::copy(values, &factors_[task * chunk]);
  });
}

void ScaledOperand::read_run(uint64_t first, std::span<double> to) const {
  evidence_.input(layout_.tensor, first, to);
  if (!scales_) return;
  const uint64_t matrix = first / (layout_.lines * layout_.depth);
  const uint64_t line = layout_.line_of(first);
  if (layout_.lines_are_rows) return scale_along(matrix, line, first % layout_.depth, to);
  const float* factor =
      &factors_[scales_.index(matrix, line, first / layout_.lines % layout_.depth)];
  for (size_t at = 0; at < to.size(); ++at) to[at] *= factor[at * scales_.line_stride()];
}

void ScaledOperand::read_panel(uint64_t matrix, std::span<const uint64_t> lines,
                               uint64_t first_step, uint64_t steps,
                               std::vector<double>& panel) const {
  panel.resize(lines.size() * steps);
  if (layout_.lines_are_rows) {
    for (size_t line = 0; line < lines.size(); ++line)
      read_run(layout_.index(matrix, lines[line], first_step), {&panel[line * steps], steps});
    return;
  }
  std::vector<double> across(lines.size());
  for (uint64_t step = 0; step < steps; ++step) {
    gather(evidence_, layout_.tensor, layout_.index(matrix, 0, first_step + step), lines,
           across.data());
    for (size_t line = 0; line < lines.size(); ++line) panel[line * steps + step] = across[line];
  }
  for (size_t line = 0; scales_ && line < lines.size(); ++line)
    scale_along(matrix, lines[line], first_step, {&panel[line * steps], steps});
}

void ScaledOperand::scale_along(uint64_t matrix, uint64_t line, uint64_t step,
                                std::span<double> values) const {
  const float* factor = &factors_[scales_.index(matrix, line, step)];
  for (uint64_t left = scales_.block - step % scales_.block; !values.empty();
       left = scales_.block) {
    const std::span block = values.first(std::min<uint64_t>(left, values.size()));
    const double scale = *factor++;
    for (double& value : block) value *= scale;
    values = values.subspan(block.size());
  }
}

Operands::Operands(const Evidence& evidence, const Gemm& gemm)
    : a(evidence, gemm.a, gemm.a_scales, gemm.scales_of_a),
      b(evidence, gemm.b, gemm.b_scales, gemm.scales_of_b),
      offsets{0, gemm.m} {
  if (!gemm.offsets) return;
  std::vector<int32_t> given(gemm.groups + 1);
  evidence.raw_input(*gemm.offsets, 0, given.size(), given.data());
  offsets.assign(given.begin(), given.end());
}

uint64_t Operands::matrix_of_b(uint64_t matrix, uint64_t row) const {
  return matrix + static_cast<uint64_t>(std::ranges::upper_bound(offsets, row) - offsets.begin()) -
         1;
}

}  // namespace assay::gemm
