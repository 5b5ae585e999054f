// A batch of matrix products with their epilogue.
#pragma once

#include <memory>

#include "kernels/cpu/kernel.hpp"
#include "kernels/cpu/packer.hpp"

namespace assay::cpu {

struct Gemm {
  Shape shape;
  assay_dtype sum_dtype;  ///< f32 or f64; or i32, for integers that have no scales by block.
  Operand a;
  Operand b;
  Epilogue epilogue;
  /// From one product of the batch to the next, in elements.
  struct Steps {
    size_t a, b, c, d, a_scales, b_scales;
  } batch_steps;

  /// Makes this one product of `batch`.
  void select(const Gemm& batch, size_t index) {
    a.values = batch.a.values.skip(index * batch_steps.a);
    b.values = batch.b.values.skip(index * batch_steps.b);
    a.scales = batch.a.scales.skip(index * batch_steps.a_scales);
    b.scales = batch.b.scales.skip(index * batch_steps.b_scales);
    epilogue.c = batch.epilogue.c.skip(index * batch_steps.c);
    epilogue.d = batch.epilogue.d.skip(index * batch_steps.d);
  }
};

/// The units that may multiply its operands on this processor, the fastest first. Sums of i32 need
/// one, and the others can do without.
std::vector<Unit> units_for(const Gemm& gemm);

struct GemmOptions {
  Arithmetic arithmetic;
  Blocking blocking;
  bool pack_a;  ///< Whether to copy a even where it could be used as it lies.
};

enum class Method {
  tiles,  ///< The loop nest.
  dots,   ///< For few rows, if b's columns are contiguous.
  small,  ///< For a b that fits in L1. It has no blocks.
};

Method method_for(const Gemm& gemm, const Arithmetic& arithmetic);
/// The blocks that suit dot products.
Blocking skinny_blocking(const Gemm& gemm);

std::unique_ptr<PlannedKernel> plan_gemm(const Gemm& gemm, const GemmOptions& options,
                                         uint32_t threads);

/// Only b and its scales are a batch, and rows offsets[i] to offsets[i + 1] use its matrix i. Each
/// run reads the offsets anew.
std::unique_ptr<PlannedKernel> plan_grouped_gemm(const Gemm& gemm, const int32_t* offsets,
                                                 const GemmOptions& options, uint32_t threads);

}  // namespace assay::cpu
