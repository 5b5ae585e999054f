// gemm through cuBLASLt.
//
// The library is column-major, and a row-major matrix read by columns is its transpose. So it is
// asked for d' = b' a': the operands change places, and nothing moves. Its bias and its vector of
// alphas run along the rows of d', which is our n.
#include <numeric>

#include <assay/solution.hpp>

#include "lt.hpp"

namespace assay::cublas {
namespace {

constexpr uint64_t workspace_limit_bytes = 32 << 20;  // What NVIDIA recommends for Hopper.

cudaDataType type_of(assay_dtype dtype) {
  switch (dtype) {
    case ASSAY_F32: return CUDA_R_32F;
    case ASSAY_F64: return CUDA_R_64F;
    case ASSAY_F16: return CUDA_R_16F;
    case ASSAY_BF16: return CUDA_R_16BF;
    default: throw Unsupported("cuBLAS has no product of " + dtype_name(dtype));
  }
}

/// The job, if cuBLAS can express it.
const Job& expressible(const Job& job) {
  const Value& params = job.params();
  const assay_dtype in = job.tensor("a").dtype;
  const assay_dtype out = job.tensor("d").dtype;
  const assay_dtype accumulator = in == ASSAY_F64 ? ASSAY_F64 : ASSAY_F32;
  const auto refuse_if = [](bool refused, const std::string& why) {
    if (refused) throw Unsupported("cuBLAS " + why);
  };
  refuse_if(dtype_named(params["acc_dtype"].text()) != accumulator,
            fmt::format("accumulates {} in {} only", dtype_name(in), dtype_name(accumulator)));
  refuse_if(out != in && out != accumulator,
            fmt::format("cannot store a product of {} as {}", dtype_name(in), dtype_name(out)));
  const Tensor* bias = job.find("bias");
  refuse_if(bias != nullptr && bias->dtype != out, "takes a bias of the output's type only");
  refuse_if(params["factor_dim"].text() == "m", "takes factors along n only");
  refuse_if(job.find("factor") != nullptr && params["alpha"].real() != 1,
            "takes either factors or an alpha, not both");
  for (const char* size : {"m", "n", "k", "batch", "lda", "ldb", "ldc", "ldd"}) {
    refuse_if(params[size].otherwise(1).count() > INT32_MAX,
              fmt::format("takes {} up to 2^31 - 1", size));
  }
  return job;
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

/// The ways of computing that are narrower than the inputs' type, or imitate it.
uint64_t narrower_than(assay_dtype dtype) {
  uint64_t flags = CUBLASLT_NUMERICAL_IMPL_FLAGS_ACCUMULATOR_16F |
                   CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_TF32 |
                   CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_8I;
  if (dtype_bytes(dtype) > 2) {
    flags |= CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_16F | CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_16BF;
  }
  return flags;
}

/// A problem as cuBLAS sees it, and its algorithms for it, the most promising first.
struct Product {
  /// The heuristic looks at the bias's address only for its alignment.
  Product(const Job& job, const void* bias)
      : wide(expressible(job).tensor("a").dtype == ASSAY_F64),
        a(transposed_layout(job.tensor("a"))),
        b(transposed_layout(job.tensor("b"))),
        c(transposed_layout(job.tensor(job.find("c") != nullptr ? "c" : "d"))),
        d(transposed_layout(job.tensor("d"))) {
    describe(job, bias);
    find_algorithms(job);
  }

  bool wide;
  Owned<cublasLtHandle_t> handle = start();
  Owned<cublasLtMatmulDesc_t> operation =
      create(lt().cublasLtMatmulDescCreate, lt().cublasLtMatmulDescDestroy,
             wide ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, wide ? CUDA_R_64F : CUDA_R_32F);
  Owned<cublasLtMatrixLayout_t> a, b, c, d;
  std::vector<cublasLtMatmulHeuristicResult_t> algorithms;

 private:
  void describe(const Job& job, const void* bias) const {
    const Value& params = job.params();
    const auto setter = lt().cublasLtMatmulDescSetAttribute;
    const auto turn = [&](const char* name) -> int32_t {
      return params[name].flag() ? CUBLAS_OP_T : CUBLAS_OP_N;
    };
    set(operation, setter, CUBLASLT_MATMUL_DESC_TRANSA, turn("trans_b"));
    set(operation, setter, CUBLASLT_MATMUL_DESC_TRANSB, turn("trans_a"));

    uint32_t epilogue = 0;
    if (params["activation"].text() == "relu") epilogue = CUBLASLT_EPILOGUE_RELU;
    if (params["activation"].text() == "gelu") epilogue = CUBLASLT_EPILOGUE_GELU;
    if (job.find("bias") != nullptr) {
      epilogue |= CUBLASLT_EPILOGUE_BIAS;
      set(operation, setter, CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
    }
    if (epilogue != 0) set(operation, setter, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    if (job.find("factor") != nullptr) {
      set(operation, setter, CUBLASLT_MATMUL_DESC_POINTER_MODE,
          int32_t{CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST});
    }
  }

  void find_algorithms(const Job& job) {
    const auto wishes =
        create(lt().cublasLtMatmulPreferenceCreate, lt().cublasLtMatmulPreferenceDestroy);
    const auto setter = lt().cublasLtMatmulPreferenceSetAttribute;
    const uint64_t narrower = narrower_than(job.tensor("a").dtype);
    set(wishes, setter, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_limit_bytes);
    set(wishes, setter, CUBLASLT_MATMUL_PREF_IMPL_MASK, ~narrower);
    if (dtype_bytes(job.tensor("d").dtype) == 2) {
      // The other schemes round a split sum's parts to the output's type.
      set(wishes, setter, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
          uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    }

    std::array<cublasLtMatmulHeuristicResult_t, 8> found{};
    int count = 0;
    check(lt().cublasLtMatmulAlgoGetHeuristic(handle.get(), operation.get(), b.get(), a.get(),
                                              c.get(), d.get(), wishes.get(), found.size(),
                                              found.data(), &count),
          "looking for an algorithm for these types and this epilogue");
    for (const auto& each : std::span(found).first(count)) {
      if (each.state != CUBLAS_STATUS_SUCCESS) continue;
      uint64_t flags = 0;
      size_t written = 0;
      check(lt().cublasLtMatmulAlgoCapGetAttribute(
                &each.algo, CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS, &flags, sizeof flags, &written),
            "asking how an algorithm computes");
      if ((flags & narrower) == 0) algorithms.push_back(each);
    }
    if (algorithms.empty()) {
      throw Unsupported("cuBLAS has no algorithm for this problem in the precision asked for");
    }
  }
};

/// alpha or beta, in the type of the sums.
class Scale {
 public:
  Scale(double value, bool wide) {
    const auto narrow = static_cast<float>(value);
    if (wide) {
      std::memcpy(&bits_, &value, sizeof value);
    } else {
      std::memcpy(&bits_, &narrow, sizeof narrow);
    }
  }
  const void* get() const { return &bits_; }

 private:
  uint64_t bits_ = 0;
};

class Gemm : public Operation {
 public:
  static Value accept(const Job& job) {
    alignas(256) static const char aligned_as_a_tensor = 0;
    std::vector<int> ranks(Product(job, &aligned_as_a_tensor).algorithms.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    return Value::Map{{"algorithm", Value::list_of(ranks)}};
  }

  Gemm(const Job& job, const Value& knobs)
      : product_(job, job.address("bias")),
        alpha_(job.params()["alpha"].real(), product_.wide),
        beta_(job.params()["beta"].real(), product_.wide),
        a_(job.address("a")),
        b_(job.address("b")),
        c_(job.address(job.find("c") != nullptr ? "c" : "d")),
        factor_(job.address("factor")),
        d_(job.address("d")),
        stream_(static_cast<cudaStream_t>(job.native_handle("queue"))) {
    const uint64_t rank = knobs["algorithm"].count();
    if (rank >= product_.algorithms.size()) {
      throw Unsupported(
          fmt::format("cuBLAS offers {} algorithms here", product_.algorithms.size()));
    }
    chosen_ = product_.algorithms[rank];
    if (chosen_.workspaceSize > 0) workspace_ = job.native(job.workspace(chosen_.workspaceSize));
    add_detail("algorithm_id", CUBLASLT_ALGO_CONFIG_ID);
    add_detail("tile_id", CUBLASLT_ALGO_CONFIG_TILE_ID);
    add_detail("split_k", CUBLASLT_ALGO_CONFIG_SPLITK_NUM);
  }

  void enqueue() override {
    check(lt().cublasLtMatmul(product_.handle.get(), product_.operation.get(),
                              factor_ != nullptr ? factor_ : alpha_.get(), b_, product_.b.get(), a_,
                              product_.a.get(), beta_.get(), c_, product_.c.get(), d_,
                              product_.d.get(), &chosen_.algo, workspace_, chosen_.workspaceSize,
                              stream_),
          "multiplying");
  }

 private:
  void add_detail(const char* name, cublasLtMatmulAlgoConfigAttributes_t attribute) {
    int32_t value = 0;
    size_t written = 0;
    const cublasStatus_t status = lt().cublasLtMatmulAlgoConfigGetAttribute(
        &chosen_.algo, attribute, &value, sizeof value, &written);
    if (status == CUBLAS_STATUS_SUCCESS) details.set(name, value);
  }

  Product product_;
  Scale alpha_, beta_;
  const void *a_, *b_, *c_, *factor_;
  void* d_;
  cudaStream_t stream_;
  cublasLtMatmulHeuristicResult_t chosen_{};
  void* workspace_ = nullptr;
};

std::string version() {
  const size_t number = lt().cublasLtGetVersion();
  return fmt::format("cuBLAS {}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

}  // namespace
}  // namespace assay::cublas

ASSAY_PLUGIN(plugin) {
  assay::add_solution<assay::cublas::Gemm>(plugin, {.name = "cublas",
                                                    .help = "NVIDIA's cuBLASLt, with no TF32",
                                                    .workload = "gemm",
                                                    .backend = "cuda",
                                                    .library = assay::cublas::version});
}
