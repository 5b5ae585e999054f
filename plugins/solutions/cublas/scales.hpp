// An operand's scales as cuBLASLt takes them.
#pragma once

#include <span>
#include <vector>

#include <assay/job.hpp>

#include "lt.hpp"
#include "params/gemm.hpp"

namespace assay::cublas {

/// Throws Unsupported unless the library has a mode for the scales of both operands.
void require_scale_modes(const QuantisedGemmParams& gemm);
cublasLtMatmulMatrixScale_t mode_of(const Scales& scales);

/// Of the scales of `lines` lines in the library's layout. It is a multiple of 256.
uint64_t arranged_bytes(const Scales& scales, uint64_t lines);

/// Appends those of `lines` lines from `line` on, given the whole tensor of scales.
void arrange(const Scales& scales, std::span<const std::byte> tensor, uint64_t matrix,
             uint64_t line, uint64_t lines, std::vector<std::byte>& to);

/// These two wait for the device. A tensor that is not in use is empty.
std::vector<std::byte> download(const Job& job, const char* tensor);
void upload(const Job& job, std::span<const std::byte> from, assay_buffer* to);

}  // namespace assay::cublas
