// Elements of d worked out from the definition, in f64, a block of chosen rows and columns at a
// time.
#pragma once

#include <span>

#include <assay/sampling.hpp>
#include <assay/tally.hpp>

#include "epilogue.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace assay::gemm {

/// Compares the crossings of `rows` and `columns` in every matrix of the batch. The rows count
/// from `first_row`, and lie in one group.
Tally compare_grid(const Evidence& evidence, const Gemm& gemm, const Operands& operands,
                   const Epilogue& epilogue, uint64_t first_row, const AxisSample& rows,
                   const AxisSample& columns);

/// Compares whole rows, which are counted through the batch.
Tally compare_rows(const Evidence& evidence, const Gemm& gemm, const Operands& operands,
                   const Epilogue& epilogue, std::span<const uint64_t> rows);

}  // namespace assay::gemm
