#include "product.hpp"

#include <fmt/core.h>

#include <assay/floating.hpp>

namespace assay::cublas {
namespace {

/// The parameters, if cuBLAS can express them.
GemmParams expressible(const GemmParams& gemm) {
  const assay_dtype in = gemm.dtype;
  const assay_dtype out = gemm.out_dtype;
  const assay_dtype accumulator = computed_in(in);
  const auto refuse_if = [](bool refused, const std::string& why) {
    if (refused) throw Unsupported("cuBLAS " + why);
  };
  refuse_if(gemm.acc_dtype != accumulator,
            fmt::format("accumulates {} in {} only", dtype_name(in), dtype_name(accumulator)));
  refuse_if(out != in && out != accumulator,
            fmt::format("cannot store a product of {} as {}", dtype_name(in), dtype_name(out)));
  refuse_if(gemm.bias_dtype.value_or(out) != out, "takes a bias of the output's type only");
  refuse_if(gemm.factor_dim == FactorDim::m, "takes factors along n only");
  refuse_if(gemm.has_factor() && gemm.alpha != 1, "takes either factors or an alpha, not both");
  for (const auto& [name, size] : {std::pair{"m", gemm.m},
                                   {"n", gemm.n},
                                   {"k", gemm.k},
                                   {"batch", gemm.batch},
                                   {"lda", gemm.lda},
                                   {"ldb", gemm.ldb},
                                   {"ldc", gemm.ldc},
                                   {"ldd", gemm.ldd}}) {
    refuse_if(size > INT32_MAX, fmt::format("takes {} up to 2^31 - 1", name));
  }
  return gemm;
}

Owned<cublasLtMatrixLayout_t> transposed_layout(const Tensor& tensor) {
  const uint64_t row = tensor.rank - 2;
  auto layout = create(lt().cublasLtMatrixLayoutCreate, lt().cublasLtMatrixLayoutDestroy,
                       type_of(tensor.dtype), tensor.sizes[row + 1], tensor.sizes[row],
                       static_cast<int64_t>(tensor.strides[row]));
  if (tensor.rank == 3) {
    const auto setter = lt().cublasLtMatrixLayoutSetAttribute;
    set(layout, setter, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, static_cast<int32_t>(tensor.sizes[0]));
    set(layout, setter, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
        static_cast<int64_t>(tensor.strides[0]));
  }
  return layout;
}

}  // namespace

cudaDataType type_of(assay_dtype dtype) {
  switch (dtype) {
    case ASSAY_F32: return CUDA_R_32F;
    case ASSAY_F64: return CUDA_R_64F;
    case ASSAY_F16: return CUDA_R_16F;
    case ASSAY_BF16: return CUDA_R_16BF;
    default: throw Unsupported("cuBLAS has no product of " + dtype_name(dtype));
  }
}

Product::Product(const Job& job, const void* bias)
    : gemm(expressible(GemmParams(job.params()))),
      a(transposed_layout(job.tensor("a"))),
      b(transposed_layout(job.tensor("b"))),
      c(transposed_layout(job.tensor(gemm.has_c() ? "c" : "d"))),
      d(transposed_layout(job.tensor("d"))) {
  describe(bias);
}

void Product::describe(const void* bias) const {
  const auto setter = lt().cublasLtMatmulDescSetAttribute;
  const auto turn = [](bool transposed) -> int32_t {
    return transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  set(operation, setter, CUBLASLT_MATMUL_DESC_TRANSA, turn(gemm.trans_b));
  set(operation, setter, CUBLASLT_MATMUL_DESC_TRANSB, turn(gemm.trans_a));

  uint32_t epilogue = 0;
  if (gemm.activation == Activation::relu) epilogue = CUBLASLT_EPILOGUE_RELU;
  if (gemm.activation == Activation::gelu) epilogue = CUBLASLT_EPILOGUE_GELU;
  if (gemm.bias_dtype) {
    epilogue |= CUBLASLT_EPILOGUE_BIAS;
    set(operation, setter, CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
  }
  if (epilogue != 0) set(operation, setter, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
  if (gemm.has_factor()) {
    set(operation, setter, CUBLASLT_MATMUL_DESC_POINTER_MODE,
        int32_t{CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST});
  }
}

}  // namespace assay::cublas
