// Kernels that make one number of a whole tensor, on one thread.
#pragma once

#include <cstddef>

#include <assay/tensor.h>

#include "kernels/cpu/isa.hpp"
#include "plugins/workloads/params/vector.hpp"

namespace assay::cpu {

/// The result for elements `first` to `first + count`, of which there is at least one. Only dot
/// reads `b`.
using FoldKernel = double (*)(const void* a, const void* b, size_t first, size_t count);

/// For an op that reduces.
FoldKernel fold_kernel(Isa isa, assay_dtype dtype, VectorOp op);

}  // namespace assay::cpu
