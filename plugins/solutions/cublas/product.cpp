#include "product.hpp"

#include <fmt/core.h>

#include <assay/floating.hpp>

#include "scales.hpp"

namespace assay::cublas {
namespace {

/// `rows` and `columns` are those of the row-major matrix, before it is `turned`.
Owned<cublasLtMatrixLayout_t> transposed_layout(assay_dtype dtype, uint64_t batch, uint64_t rows,
                                                uint64_t columns, uint64_t ld,
                                                bool turned = false) {
  if (turned) std::swap(rows, columns);
  auto layout = create(lt().cublasLtMatrixLayoutCreate, lt().cublasLtMatrixLayoutDestroy,
                       type_of(dtype), columns, rows, static_cast<int64_t>(ld));
  if (batch > 1) {
    const auto setter = lt().cublasLtMatrixLayoutSetAttribute;
    set(layout, setter, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, static_cast<int32_t>(batch));
    set(layout, setter, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
        static_cast<int64_t>(rows * ld));
  }
  return layout;
}

}  // namespace

QuantisedGemmParams expressible(const Value& params) {
  const QuantisedGemmParams gemm(params);
  const assay_dtype in = gemm.dtype;
  const assay_dtype out = gemm.out_dtype;
  const assay_dtype accumulator = is_integer(in) ? ASSAY_I32 : computed_in(in);
  const auto refuse_if = [](bool refused, const std::string& why) {
    if (refused) throw Unsupported("cuBLAS " + why);
  };
  refuse_if(gemm.acc_dtype != accumulator,
            fmt::format("accumulates {} in {} only", dtype_name(in), dtype_name(accumulator)));
  const bool is_narrow_float = is_narrow(in) && !is_integer(in);
  if (gemm.is_quantised()) {
    refuse_if(dtype_bits(in) != dtype_bits(gemm.b_dtype) || in == ASSAY_I4 ||
                  (in == ASSAY_F8E5M2 && gemm.b_dtype == in),
              fmt::format("has no product of {} by {}", dtype_name(in), dtype_name(gemm.b_dtype)));
    refuse_if(gemm.has_factor(), "takes no factors with 8 or 4 bits");
    refuse_if(gemm.bias_dtype == ASSAY_F32, "takes no f32 bias with 8 or 4 bits");
    require_scale_modes(gemm);
  }
  refuse_if(out != in && out != accumulator && !is_narrow_float,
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

cudaDataType type_of(assay_dtype dtype) {
  switch (dtype) {
    case ASSAY_F32: return CUDA_R_32F;
    case ASSAY_F64: return CUDA_R_64F;
    case ASSAY_F16: return CUDA_R_16F;
    case ASSAY_BF16: return CUDA_R_16BF;
    case ASSAY_I32: return CUDA_R_32I;
    case ASSAY_I8: return CUDA_R_8I;
    case ASSAY_F8E4M3: return CUDA_R_8F_E4M3;
    case ASSAY_F8E5M2: return CUDA_R_8F_E5M2;
    case ASSAY_F4E2M1: return CUDA_R_4F_E2M1;
    default: throw Unsupported("cuBLAS has no product of " + dtype_name(dtype));
  }
}

Addresses Addresses::aligned() {
  alignas(256) static char as_a_tensor = 0;
  void* any = &as_a_tensor;
  return {any, any, any, any, any, any, any, any};
}

Product::Product(cublasLtHandle_t library, const QuantisedGemmParams& params,
                 const Addresses& addresses)
    : handle(library),
      gemm(params),
      at(addresses),
      a(transposed_layout(gemm.dtype, gemm.batch, gemm.m, gemm.k, gemm.lda, gemm.trans_a)),
      b(transposed_layout(gemm.b_dtype, gemm.batch, gemm.k, gemm.n, gemm.ldb, gemm.trans_b)),
      c(transposed_layout(gemm.out_dtype, gemm.batch, gemm.m, gemm.n,
                          gemm.has_c() ? gemm.ldc : gemm.ldd)),
      d(transposed_layout(gemm.out_dtype, gemm.batch, gemm.m, gemm.n, gemm.ldd)) {
  encode(gemm.acc_dtype, {&gemm.alpha, 1}, &alpha_);
  encode(gemm.acc_dtype, {&gemm.beta, 1}, &beta_);
  describe();
}

void Product::enqueue(const cublasLtMatmulHeuristicResult_t& algorithm, void* workspace,
                      cudaStream_t stream) const {
  check(
      lt().cublasLtMatmul(handle, operation.get(), gemm.has_factor() ? at.factor : &alpha_, at.b,
                          b.get(), at.a, a.get(), &beta_, gemm.has_c() ? at.c : at.d, c.get(), at.d,
                          d.get(), &algorithm.algo, workspace, algorithm.workspaceSize, stream),
      "multiplying");
}

void Product::describe() const {
  const auto setter = lt().cublasLtMatmulDescSetAttribute;
  const auto turn = [](bool transposed) -> int32_t {
    return transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  set(operation, setter, CUBLASLT_MATMUL_DESC_TRANSA, turn(gemm.trans_b));
  set(operation, setter, CUBLASLT_MATMUL_DESC_TRANSB, turn(gemm.trans_a));

  if (gemm.b_scales) set(operation, setter, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, at.b_scales);
  if (gemm.a_scales) set(operation, setter, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, at.a_scales);
  if (const int32_t mode = mode_of(gemm.b_scales);
      mode != CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F) {
    set(operation, setter, CUBLASLT_MATMUL_DESC_A_SCALE_MODE, mode);
    set(operation, setter, CUBLASLT_MATMUL_DESC_B_SCALE_MODE, mode);
  }

  uint32_t epilogue = 0;
  if (gemm.activation == Activation::relu) epilogue = CUBLASLT_EPILOGUE_RELU;
  if (gemm.activation == Activation::gelu) epilogue = CUBLASLT_EPILOGUE_GELU;
  if (gemm.bias_dtype) {
    epilogue |= CUBLASLT_EPILOGUE_BIAS;
    set(operation, setter, CUBLASLT_MATMUL_DESC_BIAS_POINTER, at.bias);
  }
  if (epilogue != 0) set(operation, setter, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
  if (gemm.has_factor()) {
    set(operation, setter, CUBLASLT_MATMUL_DESC_POINTER_MODE,
        int32_t{CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST});
  }
}

}  // namespace assay::cublas
