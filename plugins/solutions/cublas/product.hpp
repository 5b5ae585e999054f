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

/// The parameters, if cuBLAS can express them. Throws Unsupported.
QuantisedGemmParams expressible(const Value& params);

/// Where the tensors are. The heuristic looks at the addresses only for their alignment.
struct Addresses {
  const void *a, *b, *c;
  void* d;
  const void *bias, *factor, *a_scales, *b_scales;

  /// For a problem whose tensors have no memory yet.
  static Addresses aligned();
};

/// A problem as cuBLAS sees it.
struct Product {
  Product(cublasLtHandle_t library, const QuantisedGemmParams& params, const Addresses& addresses);

  void enqueue(const cublasLtMatmulHeuristicResult_t& algorithm, void* workspace,
               cudaStream_t stream) const;

  cublasLtHandle_t handle;
  QuantisedGemmParams gemm;
  Addresses at;
  cublasComputeType_t compute_type = gemm.acc_dtype == ASSAY_F64   ? CUBLAS_COMPUTE_64F
                                     : gemm.acc_dtype == ASSAY_I32 ? CUBLAS_COMPUTE_32I
                                     : gemm.is_tf32                ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                                   : CUBLAS_COMPUTE_32F;
  cudaDataType scale_type = type_of(gemm.acc_dtype);
  Owned<cublasLtMatmulDesc_t> operation = create(
      lt().cublasLtMatmulDescCreate, lt().cublasLtMatmulDescDestroy, compute_type, scale_type);
  Owned<cublasLtMatrixLayout_t> a, b, c, d;

 private:
  void describe() const;

  uint64_t alpha_ = 0, beta_ = 0;  ///< In the type of the sums.
};

}  // namespace assay::cublas
