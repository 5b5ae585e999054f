// rmsnorm, softmax, swiglu and rope: one pass through memory, by rows.
#pragma once

#include "kernels/cpu/isa.hpp"
#include "kernels/cpu/partition.hpp"
#include "plugins/workloads/params/transformer.hpp"

namespace assay::cpu {

enum class RowOperator { rmsnorm, softmax, swiglu, rope };

/// Every tensor starts on a cache line. Each operator reads only what is its own.
struct RowOperands {
  const void* x;       ///< Or swiglu's gate.
  const void* factor;  ///< rmsnorm's weight, or swiglu's up.
  void* y;
  size_t columns;  ///< rope's rows are tokens, with all their heads.
  bool streaming;  ///< Whether y is written past the caches.

  double epsilon = 0;

  const int32_t* positions = nullptr;
  const void* cos = nullptr;
  const void* sin = nullptr;
  size_t head_dim = 0;
  bool pairs_adjacent = false;
};

/// The most elements that a kernel takes at a time, in any instruction set.
inline constexpr size_t widest_chunk = 64;

/// The room that each thread needs, in whole cache lines. It may be none.
size_t row_scratch_bytes(const RowOperands& operands, assay_dtype dtype, RowOperator op);

using RowKernel = void (*)(const RowOperands& operands, Range rows, std::byte* scratch);

RowKernel row_kernel(Isa isa, assay_dtype dtype, RowOperator op);

}  // namespace assay::cpu
