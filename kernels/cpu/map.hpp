// Kernels that make each output from the inputs at the same index, on one thread.
#pragma once

#include <cstddef>

#include <assay/tensor.h>

#include "kernels/cpu/isa.hpp"
#include "plugins/workloads/params/vector.hpp"

namespace assay::cpu {

struct MapTensors {
  const void* a;
  const void* b;  ///< Read by add and triad alone.
  void* out;
};

/// Elements `first` to `first + count`. With `streaming`, they start on a cache line, and are
/// written past the caches.
using MapKernel = void (*)(const MapTensors& tensors, size_t first, size_t count, bool streaming);

MapKernel map_kernel(Isa isa, assay_dtype dtype, VectorOp op);

}  // namespace assay::cpu
