// Checking every element of a GEMM on integers, for the cost of reading its tensors.
#pragma once

#include "checking/suspects.hpp"
#include "epilogue.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace assay::gemm {

/// Adds the rows, counted through the batch, that may be wrong.
void find_suspect_rows(const Evidence& evidence, const Gemm& gemm, const Operands& operands,
                       const Epilogue& epilogue, Suspects& suspects);

}  // namespace assay::gemm
