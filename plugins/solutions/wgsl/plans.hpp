// For each workload, the passes of kernels/wgsl that solve one of its problems.
#pragma once

#include "passes.hpp"

namespace assay::wgsl {

void plan_vector_add(const Job& job, Passes& passes);
void plan_bandwidth(const Job& job, Passes& passes);
void plan_elementwise(const Job& job, Passes& passes);
void plan_reduction(const Job& job, Passes& passes);
void plan_gemm(const Job& job, Passes& passes);
void plan_conv2d(const Job& job, Passes& passes);
void plan_attention(const Job& job, Passes& passes);
void plan_launch(const Job& job, Passes& passes);
void plan_peak(const Job& job, Passes& passes);
void plan_latency(const Job& job, Passes& passes);
void plan_memory_test(const Job& job, Passes& passes);

}  // namespace assay::wgsl
