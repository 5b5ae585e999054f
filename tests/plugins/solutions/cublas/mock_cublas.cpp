// A stand-in for cuBLASLt that computes as its manual says, by columns, on the mock driver's
// stream.
//
// Like the real one it prefers speed: unless it is told not to, it offers first an algorithm that
// rounds f32 inputs to TF32, and one that adds a split sum's parts in the output's type. A split
// sum needs workspace, and one algorithm needs rows that start at multiples of 16 bytes.
//
// It stores the product in D and then applies the epilogue to D, as the real one's
// cublasLt::epilogue::impl::globalKernel does, so a 16-bit answer is rounded twice. In f32 its tanh
// is as rough as PTX allows tanh.approx.f32 to be.
//
// It has 8 and 4 bits for aligned rows in the layout TN alone, with every card's modes of scaling.
#include <array>
#include <bit>
#include <cmath>
#include <map>

#include <cublasLt.h>

#include <assay/dtype.hpp>

#include "tests/plugins/backends/cuda/mock_driver.hpp"

namespace {

constexpr cublasStatus_t done = CUBLAS_STATUS_SUCCESS;
constexpr cublasStatus_t invalid = CUBLAS_STATUS_INVALID_VALUE;
constexpr uint64_t workspace_bytes = 4096;
enum Id : uint32_t { exact = 7, tf32, aligned };

/// An algorithm's attributes, by their numbers.
using Settings = std::array<uint32_t, 16>;
Settings settings_of(const cublasLtMatmulAlgo_t* algorithm) {
  return std::bit_cast<Settings>(*algorithm);
}
cublasLtMatmulAlgo_t algorithm_with(uint32_t id, uint32_t tile, uint32_t parts = 1,
                                    uint32_t scheme = 0) {
  return std::bit_cast<cublasLtMatmulAlgo_t>(Settings{id, tile, parts, scheme});
}
uint64_t workspace_for(const cublasLtMatmulAlgo_t* algorithm) {
  return (settings_of(algorithm)[CUBLASLT_ALGO_CONFIG_SPLITK_NUM] - 1) * workspace_bytes;
}
size_t bytes_of(cublasLtMatmulAlgoConfigAttributes_t attribute) {
  return attribute >= CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID ? 2 : 4;
}

/// Every kind of descriptor. The defaults that are not 0 are put in as it is made.
using Attributes = std::map<int, uint64_t>;
Attributes& attributes(void* handle) { return *static_cast<Attributes*>(handle); }

template <class Handle>
cublasStatus_t create(Handle* handle, Attributes defaults) {
  ++mock_driver().live_handles;
  *handle = reinterpret_cast<Handle>(new Attributes(std::move(defaults)));
  return done;
}
cublasStatus_t destroy(void* handle) {
  --mock_driver().live_handles;
  delete &attributes(handle);
  return done;
}
cublasStatus_t set(void* handle, int attribute, const void* value, size_t bytes, bool is_wide) {
  if (bytes != (is_wide ? 8 : 4)) return invalid;
  std::memcpy(&(attributes(handle)[attribute] = 0), value, bytes);
  return done;
}

assay_dtype dtype_of(uint64_t type) {
  if (type == CUDA_R_16F) return ASSAY_F16;
  if (type == CUDA_R_16BF) return ASSAY_BF16;
  if (type == CUDA_R_32I) return ASSAY_I32;
  if (type == CUDA_R_8I) return ASSAY_I8;
  if (type == CUDA_R_8F_E4M3) return ASSAY_F8E4M3;
  if (type == CUDA_R_8F_E5M2) return ASSAY_F8E5M2;
  if (type == CUDA_R_4F_E2M1) return ASSAY_F4E2M1;
  return type == CUDA_R_32F ? ASSAY_F32 : ASSAY_F64;
}

struct Matrix {
  Matrix(const void* first, assay_dtype type, uint64_t length)
      : dtype(type), rows(length), ld(length) {
    place(first);
  }
  Matrix(const void* first, void* layout, bool transposed = false) : turned(transposed) {
    Attributes& has = attributes(layout);
    dtype = dtype_of(has[CUBLASLT_MATRIX_LAYOUT_TYPE]);
    rows = has[CUBLASLT_MATRIX_LAYOUT_ROWS];
    columns = has[CUBLASLT_MATRIX_LAYOUT_COLS];
    ld = has[CUBLASLT_MATRIX_LAYOUT_LD];
    batches = has[CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT];
    stride = has[CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET];
    if (ld >= rows) place(first);
    if (turned) std::swap(rows, columns);
  }

  void place(const void* first) {
    const uint64_t extent = (batches - 1) * stride + (columns - 1) * ld + rows;
    data = static_cast<char*>(mock_driver().reach(first, extent * assay::dtype_bits(dtype) / 8));
  }
  char* at(uint64_t batch, uint64_t row, uint64_t column) const {
    if (turned) std::swap(row, column);
    return data + (batch * stride + column * ld + row) * assay::dtype_bits(dtype) / 8;
  }
  double get(uint64_t batch, uint64_t row, uint64_t column) const {
    double value = 0;
    const char* element = at(batch, row, column);
    const auto high = static_cast<char>(*element >> 4);
    const bool is_high = dtype == ASSAY_F4E2M1 && (turned ? column : row) % 2 == 1;
    assay::decode(dtype, is_high ? &high : element, {&value, 1});
    return value;
  }

  assay_dtype dtype = 0;
  uint64_t rows = 0, columns = 1, ld = 0, batches = 1, stride = 0;
  bool turned = false;
  char* data = nullptr;
};

double rounded(assay_dtype dtype, double value) {
  uint64_t stored = 0;
  assay::encode(dtype, {&value, 1}, &stored);
  assay::decode(dtype, &stored, {&value, 1});
  return value;
}

/// The scales of an operand with `outers` lines that are `inners` long.
struct Scaling {
  const char* data;
  uint64_t mode, outers, inners;

  double of(uint64_t outer, uint64_t inner) const {
    if (data == nullptr) return 1;
    const auto read = [&](assay_dtype type, uint64_t index) {
      return Matrix(data + index * assay::dtype_bytes(type), type, 1).get(0, 0, 0);
    };
    if (mode == CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F) return read(ASSAY_F32, 0);
    if (mode == CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F) return read(ASSAY_F32, outer);
    if (mode == CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F)
      return read(ASSAY_F32, outer + inner / 128 * outers);
    const uint64_t length = mode == CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3 ? 16 : 32;
    const uint64_t padded = (inners + 4 * length - 1) / (4 * length) * 4;
    const uint64_t tile = (inner / length / 4 * 4 + outer / 128 * padded) * 128;
    outer %= 128;
    return read(length == 16 ? ASSAY_F8E4M3 : ASSAY_F8E8M0,
                tile + outer % 32 * 16 + outer / 32 * 4 + inner / length % 4);
  }
};

struct Product {
  Matrix a, b, c, d, bias, alphas;
  Scaling a_scales{}, b_scales{};
  double alpha, beta;
  uint64_t epilogue;
  bool narrow_inputs, narrow_sums;

  double element(uint64_t batch, uint64_t row, uint64_t column) const {
    double sum = 0;
    for (uint64_t step = 0; step < a.columns; ++step) {
      const double left =
          a.get(batch, row, step) * a_scales.of(row, step) * b_scales.of(column, step);
      sum += (narrow_inputs ? rounded(ASSAY_F16, left) : left) * b.get(batch, step, column);
      if (narrow_sums) sum = rounded(d.dtype, sum);
    }
    double x = sum * (alphas.data != nullptr ? alphas.get(0, row, 0) : alpha);
    if (beta != 0) x += beta * c.get(batch, row, column);
    x = rounded(d.dtype, x);
    if ((epilogue & CUBLASLT_EPILOGUE_BIAS) != 0) x += bias.get(0, row, 0);
    if ((epilogue & CUBLASLT_EPILOGUE_RELU) != 0) return std::max(x, 0.0);
    if ((epilogue & CUBLASLT_EPILOGUE_GELU) == 0) return x;
    const double tanh = std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x));
    return x / 2 * (1 + (d.dtype == ASSAY_F64 ? tanh : rounded(ASSAY_F16, tanh)));
  }

  void operator()() const {
    for (uint64_t index = 0; index < d.batches * d.columns * d.rows; ++index) {
      const uint64_t batch = index / d.rows / d.columns;
      const uint64_t column = index / d.rows % d.columns;
      const double value = element(batch, index % d.rows, column);
      assay::encode(d.dtype, {&value, 1}, d.at(batch, index % d.rows, column));
    }
  }

  bool is_consistent() const {
    for (const Matrix* each : {&a, &b, &c, &d}) {
      if (each->data == nullptr || each->batches != d.batches) return false;
    }
    for (const Scaling* each : {&a_scales, &b_scales}) {
      if (reinterpret_cast<uintptr_t>(each->data) % 16 != 0) return false;
    }
    return a.rows == d.rows && a.columns == b.rows && b.columns == d.columns && c.rows == d.rows &&
           c.columns == d.columns && c.dtype == d.dtype &&
           assay::dtype_bits(a.dtype) == assay::dtype_bits(b.dtype) &&
           (a.dtype == b.dtype || assay::is_narrow(a.dtype));
  }
};

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

size_t cublasLtGetVersion() { return 130102; }
size_t cublasLtGetCudartVersion() { return mock_driver().library_version; }
const char* cublasLtGetStatusString(cublasStatus_t /*status*/) { return "the mock refuses"; }
cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  const auto status = static_cast<cublasStatus_t>(mock_driver().library_start_result);
  return status == done ? create(handle, {}) : status;
}
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return destroy(handle); }

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* handle, cublasComputeType_t compute,
                                        cudaDataType_t scale) {
  if (compute == CUBLAS_COMPUTE_32F_FAST_TF32) compute = CUBLAS_COMPUTE_32F;
  const cublasComputeType_t narrow = scale == CUDA_R_32I ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F;
  if (compute != (scale == CUDA_R_64F ? CUBLAS_COMPUTE_64F : narrow)) return invalid;
  return create(handle, {{CUBLASLT_MATMUL_DESC_SCALE_TYPE, scale}});
}
cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t handle) { return destroy(handle); }
cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t handle,
                                              cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, size_t bytes) {
  return set(handle, attribute, value, bytes,
             attribute == CUBLASLT_MATMUL_DESC_BIAS_POINTER ||
                 attribute == CUBLASLT_MATMUL_DESC_A_SCALE_POINTER ||
                 attribute == CUBLASLT_MATMUL_DESC_B_SCALE_POINTER);
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* handle, cudaDataType type,
                                          uint64_t rows, uint64_t columns, int64_t ld) {
  return create(handle, {{CUBLASLT_MATRIX_LAYOUT_TYPE, type},
                         {CUBLASLT_MATRIX_LAYOUT_ROWS, rows},
                         {CUBLASLT_MATRIX_LAYOUT_COLS, columns},
                         {CUBLASLT_MATRIX_LAYOUT_LD, ld},
                         {CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 1}});
}
cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t handle) {
  return destroy(handle);
}
cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t handle,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                const void* value, size_t bytes) {
  return set(handle, attribute, value, bytes, attribute != CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* handle) {
  return create(handle,
                {{CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, CUBLASLT_REDUCTION_SCHEME_MASK}});
}
cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t handle) {
  return destroy(handle);
}
cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t handle,
                                                    cublasLtMatmulPreferenceAttributes_t attribute,
                                                    const void* value, size_t bytes) {
  return set(handle, attribute, value, bytes,
             attribute == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES ||
                 attribute == CUBLASLT_MATMUL_PREF_IMPL_MASK);
}

/// It ignores the mask of implementations, so that the solution's own look at them is tested.
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a,
    cublasLtMatrixLayout_t /*b*/, cublasLtMatrixLayout_t /*c*/, cublasLtMatrixLayout_t d,
    cublasLtMatmulPreference_t wishes, int /*room*/, cublasLtMatmulHeuristicResult_t* found,
    int* count) {
  *count = 0;
  const Matrix left(nullptr, a);
  const bool is_tn = attributes(operation)[CUBLASLT_MATMUL_DESC_TRANSA] == CUBLAS_OP_T &&
                     attributes(operation)[CUBLASLT_MATMUL_DESC_TRANSB] == CUBLAS_OP_N;
  if (assay::is_narrow(left.dtype) &&
      (!is_tn || left.ld * assay::dtype_bits(left.dtype) % 128 != 0))
    return CUBLAS_STATUS_NOT_SUPPORTED;
  const auto offer = [&](cublasLtMatmulAlgo_t algorithm) {
    const uint64_t bytes = workspace_for(&algorithm);
    if (bytes > attributes(wishes)[CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES]) return;
    found[(*count)++] = {algorithm, bytes, done, 1, {}};
  };
  const uint64_t schemes = attributes(wishes)[CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK];
  const bool narrow = assay::dtype_bytes(Matrix(nullptr, d).dtype) == 2;
  if (Matrix(nullptr, a).dtype == ASSAY_F32) offer(algorithm_with(tf32, 0));
  if (narrow && schemes != CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE) {
    offer(algorithm_with(exact, CUBLASLT_MATMUL_TILE_8x16, 2, CUBLASLT_REDUCTION_SCHEME_INPLACE));
  }
  offer(
      algorithm_with(exact, CUBLASLT_MATMUL_TILE_8x16, 5, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE));
  offer(algorithm_with(exact, CUBLASLT_MATMUL_TILE_32x32));
  return done;
}

cublasStatus_t cublasLtMatmulAlgoGetIds(cublasLtHandle_t /*handle*/,
                                        cublasComputeType_t /*compute*/, cudaDataType_t /*scale*/,
                                        cudaDataType_t /*a*/, cudaDataType_t /*b*/,
                                        cudaDataType_t /*c*/, cudaDataType_t /*d*/, int /*room*/,
                                        int* ids, int* count) {
  for (*count = 0; *count < 3; ++*count) ids[*count] = int{exact} + *count;
  return done;
}
cublasStatus_t cublasLtMatmulAlgoInit(cublasLtHandle_t /*handle*/, cublasComputeType_t /*compute*/,
                                      cudaDataType_t /*scale*/, cudaDataType_t /*a*/,
                                      cudaDataType_t /*b*/, cudaDataType_t /*c*/,
                                      cudaDataType_t /*d*/, int id,
                                      cublasLtMatmulAlgo_t* algorithm) {
  *algorithm = algorithm_with(id, 0);
  return id >= int{exact} && id <= int{aligned} ? done : invalid;
}
cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t /*handle*/,
                                       cublasLtMatmulDesc_t /*operation*/,
                                       cublasLtMatrixLayout_t /*a*/, cublasLtMatrixLayout_t /*b*/,
                                       cublasLtMatrixLayout_t /*c*/, cublasLtMatrixLayout_t /*d*/,
                                       const cublasLtMatmulAlgo_t* algorithm,
                                       cublasLtMatmulHeuristicResult_t* result) {
  result->workspaceSize = workspace_for(algorithm);
  const uint32_t cluster = settings_of(algorithm)[CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID];
  const bool runs =
      cluster == CUBLASLT_CLUSTER_SHAPE_AUTO || cluster == CUBLASLT_CLUSTER_SHAPE_2x1x1;
  return runs ? done : CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasLtMatmulAlgoCapGetAttribute(const cublasLtMatmulAlgo_t* algorithm,
                                                 cublasLtMatmulAlgoCapAttributes_t attribute,
                                                 void* value, size_t bytes, size_t* written) {
  const uint32_t id = settings_of(algorithm)[CUBLASLT_ALGO_CONFIG_ID];
  const auto answer = [&](const std::vector<uint32_t>& words) {
    *written = 4 * words.size();
    if (bytes != 0 && bytes != *written) return invalid;
    std::copy_n(words.begin(), bytes / 4, static_cast<uint32_t*>(value));
    return done;
  };
  switch (attribute) {
    case CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS:
      return answer({id == tf32 ? uint32_t{CUBLASLT_NUMERICAL_IMPL_FLAGS_INPUT_TF32} : 0, 0});
    case CUBLASLT_ALGO_CAP_TILE_IDS:
      return answer({CUBLASLT_MATMUL_TILE_8x16, CUBLASLT_MATMUL_TILE_32x32});
    case CUBLASLT_ALGO_CAP_STAGES_IDS: return answer({});
    case CUBLASLT_ALGO_CAP_SPLITK_SUPPORT: return answer({id == exact ? 1U : 0U});
    case CUBLASLT_ALGO_CAP_REDUCTION_SCHEME_MASK: return answer({CUBLASLT_REDUCTION_SCHEME_MASK});
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_A_BYTES: return answer({id == aligned ? 16U : 2U});
    default: return answer({0});
  }
}
cublasStatus_t cublasLtMatmulAlgoConfigGetAttribute(const cublasLtMatmulAlgo_t* algorithm,
                                                    cublasLtMatmulAlgoConfigAttributes_t attribute,
                                                    void* value, size_t bytes,
                                                    size_t* /*written*/) {
  if (bytes != bytes_of(attribute)) return invalid;
  std::memcpy(value, &settings_of(algorithm)[attribute], bytes);
  return done;
}
cublasStatus_t cublasLtMatmulAlgoConfigSetAttribute(cublasLtMatmulAlgo_t* algorithm,
                                                    cublasLtMatmulAlgoConfigAttributes_t attribute,
                                                    const void* value, size_t bytes) {
  if (bytes != bytes_of(attribute) || attribute == CUBLASLT_ALGO_CONFIG_ID) return invalid;
  Settings settings = settings_of(algorithm);
  std::memcpy(&settings[attribute], value, bytes);
  *algorithm = std::bit_cast<cublasLtMatmulAlgo_t>(settings);
  return done;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t operation,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                              const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                              const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* algorithm, void* workspace, size_t room,
                              cudaStream_t stream) {
  Attributes& has = attributes(operation);
  const assay_dtype scale = dtype_of(has[CUBLASLT_MATMUL_DESC_SCALE_TYPE]);
  const bool vector =
      has[CUBLASLT_MATMUL_DESC_POINTER_MODE] == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST;
  const Matrix out(d, d_layout);
  const auto* bias = reinterpret_cast<void*>(has[CUBLASLT_MATMUL_DESC_BIAS_POINTER]);
  static const bool overridden = std::getenv("NVIDIA_TF32_OVERRIDE") != nullptr;  // Read once.
  const bool forced = overridden && out.dtype == ASSAY_F32;
  const Settings settings = settings_of(algorithm);
  Product product{.a = {a, a_layout, has[CUBLASLT_MATMUL_DESC_TRANSA] == CUBLAS_OP_T},
                  .b = {b, b_layout, has[CUBLASLT_MATMUL_DESC_TRANSB] == CUBLAS_OP_T},
                  .c = {c, c_layout},
                  .d = out,
                  .bias = {bias, out.dtype, out.rows},
                  .alphas = {vector ? alpha : nullptr, scale, out.rows},
                  .alpha = 0,
                  .beta = 0,
                  .epilogue = has[CUBLASLT_MATMUL_DESC_EPILOGUE],
                  .narrow_inputs = forced || settings[CUBLASLT_ALGO_CONFIG_ID] == tf32,
                  .narrow_sums = (settings[CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME] &
                                  ~CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE) != 0};
  product.a_scales = {reinterpret_cast<char*>(has[CUBLASLT_MATMUL_DESC_A_SCALE_POINTER]),
                      has[CUBLASLT_MATMUL_DESC_A_SCALE_MODE], out.rows, product.a.columns};
  product.b_scales = {reinterpret_cast<char*>(has[CUBLASLT_MATMUL_DESC_B_SCALE_POINTER]),
                      has[CUBLASLT_MATMUL_DESC_B_SCALE_MODE], out.columns, product.a.columns};
  if (!vector) assay::decode(scale, alpha, {&product.alpha, 1});
  assay::decode(scale, beta, {&product.beta, 1});
  const bool roomy = room >= workspace_for(algorithm) &&
                     (room == 0 || mock_driver().reach(workspace, room) != nullptr);
  if (settings[CUBLASLT_ALGO_CONFIG_ID] == aligned &&
      product.a.ld * assay::dtype_bytes(product.a.dtype) % 16 != 0)
    return invalid;
  if (!product.is_consistent() || !roomy) return invalid;
  return mock_driver().enqueue(stream, product) == 0 ? done : CUBLAS_STATUS_EXECUTION_FAILED;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
