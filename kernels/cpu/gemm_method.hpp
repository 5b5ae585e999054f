// The three ways to make a part of a product, and the epilogue that they share.
#pragma once

#include "kernels/cpu/gemm.hpp"

namespace assay::cpu {

class GemmMethod {
 public:
  virtual ~GemmMethod() = default;

  virtual const Grid& grid() const = 0;
  /// Of one thread: a whole number of cache lines.
  virtual size_t scratch_bytes() const = 0;
  /// `gemm` is one product of the batch that it was planned for.
  virtual void multiply(const Gemm& gemm, Range rows, Range columns, std::byte* scratch) const = 0;
};

/// The loop nest, which packs b inside the operation, a block at a time.
std::unique_ptr<GemmMethod> tiled_method(const Gemm& gemm, const GemmOptions& options,
                                         uint32_t threads);

/// Dot products, for up to `gemm.shape.m` rows at a time.
std::unique_ptr<GemmMethod> skinny_method(const Gemm& gemm, const GemmOptions& options,
                                          uint32_t threads);

/// The most elements of b for the small method.
inline constexpr size_t most_small_elements = 5 << 10;
std::unique_ptr<GemmMethod> small_method(const Gemm& gemm, const GemmOptions& options,
                                         uint32_t threads);

/// Turns a part of a row of f32 or i32 sums into d. It spoils `sums`, which may be d's own.
void finish_row(const Gemm& gemm, const Primitives<float>& primitives, const Decoders& decoders,
                size_t row, Range columns, float* sums);

}  // namespace assay::cpu
