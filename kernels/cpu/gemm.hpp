// A batch of matrix products with their epilogue.
#pragma once

#include <memory>

#include "kernels/cpu/kernel.hpp"
#include "kernels/cpu/partition.hpp"
#include "kernels/cpu/primitives.hpp"

namespace assay::cpu {

struct Gemm {
  Shape shape;
  assay_dtype sum_dtype;  ///< f32 or f64.
  Matrix a;
  Matrix b;
  Epilogue epilogue;
  /// From one product of the batch to the next, in elements.
  struct {
    size_t a, b, c, d;
  } batch_steps;
};

/// With `pack_a`, it copies a even where it could use it as it lies.
std::unique_ptr<PlannedKernel> plan_gemm(const Gemm& gemm, Isa isa, const Blocking& blocking,
                                         bool pack_a, uint32_t threads);

}  // namespace assay::cpu
