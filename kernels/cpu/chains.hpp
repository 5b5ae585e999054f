// Independent chains of multiply-adds, as fast as one thread can do them.
#pragma once

#include <cstddef>

#include <assay/tensor.h>

#include "kernels/cpu/isa.hpp"

namespace assay::cpu {

struct Chains {
  const void* starts;
  const void* coefficients;  ///< A step multiplies by the first and adds the second.
  void* ends;
  size_t steps;
};

using ChainsKernel = void (*)(const Chains& chains, size_t first, size_t count);

/// `dtype` is f32 or f64.
ChainsKernel chains_kernel(Isa isa, assay_dtype dtype);

/// Null unless the processor has multiply-adds on vectors of f16.
ChainsKernel f16_chains_kernel();

}  // namespace assay::cpu
