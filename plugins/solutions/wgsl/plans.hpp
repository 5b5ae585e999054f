// For each workload, the passes of kernels/wgsl that solve one of its problems.
#pragma once

#include "passes.hpp"

namespace assay::wgsl {

/// For vector_add, bandwidth, elementwise and reduction.
void plan_vector_pass(const Job& job, Passes& passes);
void plan_gemm(const Job& job, Passes& passes);
void plan_conv2d(const Job& job, Passes& passes);
void plan_attention(const Job& job, Passes& passes);
void plan_launch(const Job& job, Passes& passes);
void plan_peak(const Job& job, Passes& passes);
void plan_latency(const Job& job, Passes& passes);
void plan_memory_test(const Job& job, Passes& passes);

}  // namespace assay::wgsl
