#include "scales.hpp"

#include <cstring>

namespace assay::cublas {
namespace {

/// Scales of one byte lie in tiles of 128 lines by 4 blocks, in which lines 32 apart are
/// neighbours. Those of f32 lie block by block.
uint64_t arranged_place(const Scales& scales, uint64_t lines, uint64_t line, uint64_t block) {
  if (scales.dtype == ASSAY_F32) return block * lines + line;
  const uint64_t tile = line / 128 * ceil_div(scales.per_line, 4) + block / 4;
  return tile * 512 + line % 32 * 16 + line % 128 / 32 * 4 + block % 4;
}

}  // namespace

cublasLtMatmulMatrixScale_t mode_of(const Scales& scales) {
  const auto has_blocks = [&](assay_dtype dtype, uint64_t block) {
    return scales.by == Scaling::block && scales.dtype == dtype && scales.block == block;
  };
  if (has_blocks(ASSAY_F32, 128)) return CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F;
  if (has_blocks(ASSAY_F8E8M0, 32)) return CUBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0;
  if (has_blocks(ASSAY_F8E4M3, 16)) return CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3;
  if (scales.by == Scaling::block)
    throw Unsupported("cuBLAS's blocks are 128 with f32 scales, 32 with f8e8m0 or 16 with f8e4m3");
  if (scales.dtype != ASSAY_F32) throw Unsupported("cuBLAS scales tensors and rows in f32 only");
  return scales.by == Scaling::row ? CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F
                                   : CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F;
}

void require_scale_modes(const QuantisedGemmParams& gemm) {
  const auto refuse_if = [](bool refused, const char* why) {
    if (refused) throw Unsupported(std::string("cuBLAS ").append(why));
  };
  const auto mode = mode_of(gemm.b_scales);
  refuse_if(mode != mode_of(gemm.a_scales), "scales a and b alike, if by row or by block");
  refuse_if((gemm.dtype == ASSAY_F4E2M1) != (mode == CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3),
            "takes f4e2m1 with blocks of 16 and f8e4m3 scales, and those with nothing else");
  if (!gemm.a_scales && !gemm.b_scales) return;
  refuse_if(is_integer(gemm.dtype), "has no scales for integers");
  refuse_if(gemm.batch > 1, "takes scales without a batch only");
  refuse_if(gemm.k % gemm.b_scales.block != 0, "takes whole blocks only");
  refuse_if(mode != CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F && lt().cublasLtGetVersion() < 120900,
            "needs version 12.9 for scales by row or by block");
}

uint64_t arranged_bytes(const Scales& scales, uint64_t lines) {
  if (scales.by == Scaling::none || scales.by == Scaling::tensor) return scales ? 256 : 0;
  if (scales.dtype == ASSAY_F32) return round_up(4 * lines * scales.per_line, 256);
  return round_up(lines, 128) * round_up(scales.per_line, 4);
}

void arrange(const Scales& scales, std::span<const std::byte> tensor, uint64_t matrix,
             uint64_t line, uint64_t lines, std::vector<std::byte>& to) {
  if (!scales) return;
  const uint64_t start = to.size();
  const uint64_t width = dtype_bytes(scales.dtype);
  to.resize(start + arranged_bytes(scales, lines));
  if (scales.by == Scaling::tensor) lines = 1;
  for (uint64_t each = 0; each < lines; ++each) {
    const std::byte* from = &tensor[scales.index(matrix, line + each, 0) * width];
    for (uint64_t block = 0; block < scales.per_line; ++block)
      std::memcpy(&to[start + arranged_place(scales, lines, each, block) * width],
                  from + block * width, width);
  }
}

std::vector<std::byte> download(const Job& job, const char* tensor) {
  const Tensor* found = job.find(tensor);
  if (found == nullptr) return {};
  std::vector<std::byte> bytes(dense_bytes(*found));
  call(job.backend().read, job.device(), found->buffer, found->offset_bytes, bytes.data(),
       bytes.size());
  return bytes;
}

void upload(const Job& job, std::span<const std::byte> from, assay_buffer* to) {
  if (!from.empty()) call(job.backend().write, job.device(), to, 0, from.data(), from.size());
}

}  // namespace assay::cublas
