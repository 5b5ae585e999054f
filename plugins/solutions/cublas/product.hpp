// A gemm as cuBLASLt describes it.
//
// The library is column-major, and a row-major matrix read by columns is its transpose. So it is
// asked for d' = b' a': the operands change places, and nothing moves. Its bias and its vector of
// alphas run along the rows of d', which is our n.
#pragma once

#include <assay/job.hpp>

#include "lt.hpp"
#include "params/gemm.hpp"

namespace assay::cublas {

cudaDataType type_of(assay_dtype dtype);

/// A problem as cuBLAS sees it.
struct Product {
  /// The heuristic looks at the bias's address only for its alignment.
  Product(const Job& job, const void* bias);

  GemmParams gemm;
  bool wide = gemm.dtype == ASSAY_F64;
  cublasComputeType_t compute_type = wide           ? CUBLAS_COMPUTE_64F
                                     : gemm.is_tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                    : CUBLAS_COMPUTE_32F;
  cudaDataType scale_type = wide ? CUDA_R_64F : CUDA_R_32F;
  Owned<cublasLtHandle_t> handle = start();
  Owned<cublasLtMatmulDesc_t> operation = create(
      lt().cublasLtMatmulDescCreate, lt().cublasLtMatmulDescDestroy, compute_type, scale_type);
  Owned<cublasLtMatrixLayout_t> a, b, c, d;

 private:
  void describe(const void* bias) const;
};

}  // namespace assay::cublas
