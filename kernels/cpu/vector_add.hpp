// c = a + b, on one thread.
#pragma once

#include <cstddef>

#include <assay/tensor.h>

#include "kernels/cpu/isa.hpp"

namespace assay::cpu {

/// Elements `first` to `first + count`. With `streaming`, they start on a cache line, and are
/// written past the caches.
using VectorAddKernel = void (*)(const void* a, const void* b, void* c, size_t first, size_t count,
                                 bool streaming);

VectorAddKernel vector_add_kernel(Isa isa, assay_dtype dtype);

}  // namespace assay::cpu
