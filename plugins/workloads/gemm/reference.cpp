#include "reference.hpp"

#include <algorithm>
#include <vector>

#include "checking/whole_products.hpp"

namespace assay::gemm {
namespace {

/// Where chosen rows cross chosen columns in one matrix of the batch. Both lists rise.
struct Block {
  uint64_t matrix;
  std::vector<uint64_t> rows;
  std::vector<uint64_t> columns;

  /// About this many elements keep a task's memory small and its overheads low.
  static constexpr uint64_t area = 2048;
};

/// `steps` elements of each of `lines`, one line after another.
void read_panel(const Evidence& evidence, const Operand& operand, uint64_t matrix,
                std::span<const uint64_t> lines, uint64_t first_step, uint64_t steps,
                std::vector<double>& panel) {
  panel.resize(lines.size() * steps);
  if (operand.lines_are_rows) {
    for (size_t line = 0; line < lines.size(); ++line) {
      evidence.input(operand.tensor, operand.index(matrix, lines[line], first_step),
                     {&panel[line * steps], steps});
    }
    return;
  }
  std::vector<double> across(lines.size());
  for (uint64_t step = 0; step < steps; ++step) {
    gather(evidence, operand.tensor, operand.index(matrix, 0, first_step + step), lines,
           across.data());
    for (size_t line = 0; line < lines.size(); ++line) panel[line * steps + step] = across[line];
  }
}

/// The elements of a tensor that may not be in use, in which case each is `otherwise`.
std::vector<double> gather_if_used(const Evidence& evidence, std::optional<size_t> tensor,
                                   std::span<const uint64_t> indices, double otherwise) {
  std::vector<double> values(indices.size(), otherwise);
  if (tensor) gather(evidence, *tensor, 0, indices, values.data());
  return values;
}

void compare_block(const Evidence& evidence, const Gemm& gemm, const Epilogue& epilogue,
                   const Block& block, Tally& tally) {
  const size_t width = block.columns.size();
  std::vector<uint64_t> indices;
  for (const uint64_t row : block.rows) {
    for (const uint64_t column : block.columns) {
      indices.push_back((block.matrix * gemm.m + row) * gemm.n + column);
    }
  }

  std::vector<double> sums(indices.size());
  std::vector<double> magnitudes(indices.size());
  std::vector<double> a;
  std::vector<double> b;
  const uint64_t stride = std::max<uint64_t>(16384 / (block.rows.size() + width), 8);
  for (uint64_t first = 0; first < gemm.k; first += stride) {
    const uint64_t steps = std::min(stride, gemm.k - first);
    read_panel(evidence, gemm.a, block.matrix, block.rows, first, steps, a);
    read_panel(evidence, gemm.b, block.matrix, block.columns, first, steps, b);
    for (size_t i = 0; i < block.rows.size(); ++i) {
      for (size_t j = 0; j < width; ++j) {
        sums[i * width + j] += dot(&a[i * steps], &b[j * steps], steps);
        magnitudes[i * width + j] += absolute_dot(&a[i * steps], &b[j * steps], steps);
      }
    }
  }

  const auto found = gather_if_used(evidence, gemm.d, indices, 0);
  const auto c = gather_if_used(evidence, gemm.c, indices, 0);
  const auto bias = gather_if_used(evidence, gemm.bias, block.columns, 0);
  const auto factor =
      gather_if_used(evidence, gemm.factor, gemm.factor_by_row() ? block.rows : block.columns, 1);
  for (size_t i = 0, at = 0; i < block.rows.size(); ++i) {
    for (size_t j = 0; j < width; ++j, ++at) {
      const Extras extras{factor[gemm.factor_by_row() ? i : j], c[at], bias[j]};
      tally.compare(indices[at], found[at], epilogue.expect(sums[at], magnitudes[at], extras));
    }
  }
}

}  // namespace

Tally compare_grid(const Evidence& evidence, const Gemm& gemm, const Epilogue& epilogue,
                   const AxisSample& rows, const AxisSample& columns) {
  const uint64_t width =
      std::min(columns.size(), Block::area / std::min<uint64_t>(rows.size(), 64));
  const uint64_t height = Block::area / width;
  const uint64_t across = ceil_div(columns.size(), width);
  const uint64_t blocks = ceil_div(rows.size(), height) * across;
  return tally_in_parallel(evidence, gemm.d, gemm.batch * blocks, [&](uint64_t task, Tally& tally) {
    const Block block{task / blocks, rows.group(task % blocks / across, height),
                      columns.group(task % across, width)};
    compare_block(evidence, gemm, epilogue, block, tally);
  });
}

Tally compare_rows(const Evidence& evidence, const Gemm& gemm, const Epilogue& epilogue,
                   std::span<const uint64_t> rows) {
  const AxisSample columns(gemm.n);
  constexpr uint64_t width = 256;
  const uint64_t across = ceil_div(gemm.n, width);
  return tally_in_parallel(
      evidence, gemm.d, rows.size() * across, [&](uint64_t task, Tally& tally) {
        const uint64_t row = rows[task / across];
        const Block block{row / gemm.m, {row % gemm.m}, columns.group(task % across, width)};
        compare_block(evidence, gemm, epilogue, block, tally);
      });
}

}  // namespace assay::gemm
