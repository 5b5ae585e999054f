#include "reference.hpp"

#include <algorithm>
#include <vector>

#include "checking/whole_products.hpp"

namespace assay::gemm {
namespace {

/// Where chosen rows cross chosen columns in one matrix of the batch, or one group. Both lists
/// rise.
struct Block {
  uint64_t matrix;
  std::vector<uint64_t> rows;
  std::vector<uint64_t> columns;

  /// About this many elements keep a task's memory small and its overheads low.
  static constexpr uint64_t area = 2048;
};

/// The elements of a tensor that may not be in use, in which case each is `otherwise`.
std::vector<double> gather_if_used(const Evidence& evidence, std::optional<size_t> tensor,
                                   std::span<const uint64_t> indices, double otherwise) {
  std::vector<double> values(indices.size(), otherwise);
  if (tensor) gather(evidence, *tensor, 0, indices, values.data());
  return values;
}

void compare_block(const Evidence& evidence, const Gemm& gemm, const Operands& operands,
                   const Epilogue& epilogue, const Block& block, Tally& tally) {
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
    operands.a.read_panel(block.matrix, block.rows, first, steps, a);
    operands.b.read_panel(operands.matrix_of_b(block.matrix, block.rows.front()), block.columns,
                          first, steps, b);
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

Tally compare_grid(const Evidence& evidence, const Gemm& gemm, const Operands& operands,
                   const Epilogue& epilogue, uint64_t first_row, const AxisSample& rows,
                   const AxisSample& columns) {
  const uint64_t width =
      std::min(columns.size(), Block::area / std::min<uint64_t>(rows.size(), 64));
  const uint64_t height = Block::area / width;
  const uint64_t across = ceil_div(columns.size(), width);
  const uint64_t blocks = ceil_div(rows.size(), height) * across;
  return tally_in_parallel(evidence, gemm.d, gemm.batch * blocks, [&](uint64_t task, Tally& tally) {
    Block block{task / blocks, rows.group(task % blocks / across, height),
                columns.group(task % across, width)};
    for (uint64_t& row : block.rows) row += first_row;
    compare_block(evidence, gemm, operands, epilogue, block, tally);
  });
}

Tally compare_rows(const Evidence& evidence, const Gemm& gemm, const Operands& operands,
                   const Epilogue& epilogue, std::span<const uint64_t> rows) {
  const AxisSample columns(gemm.n);
  constexpr uint64_t width = 256;
  const uint64_t across = ceil_div(gemm.n, width);
  return tally_in_parallel(
      evidence, gemm.d, rows.size() * across, [&](uint64_t task, Tally& tally) {
        const uint64_t row = rows[task / across];
        const Block block{row / gemm.m, {row % gemm.m}, columns.group(task % across, width)};
        compare_block(evidence, gemm, operands, epilogue, block, tally);
      });
}

}  // namespace assay::gemm
