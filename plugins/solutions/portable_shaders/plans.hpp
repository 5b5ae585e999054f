// For each workload, the passes that solve one of its problems, in either language.
#pragma once

#include "passes.hpp"

namespace assay::portable_shaders {

/// For vector_add, bandwidth, elementwise and reduction.
void plan_vector_pass(const Job& job, Passes& passes);
void plan_swiglu(const Job& job, Passes& passes);
void plan_rmsnorm(const Job& job, Passes& passes);
void plan_softmax(const Job& job, Passes& passes);
void plan_rope(const Job& job, Passes& passes);

void plan_gemm(const Job& job, Passes& passes);
void plan_conv2d(const Job& job, Passes& passes);
void plan_attention(const Job& job, Passes& passes);

void plan_launch(const Job& job, Passes& passes);
void plan_peak(const Job& job, Passes& passes);
void plan_latency(const Job& job, Passes& passes);
void plan_memory_test(const Job& job, Passes& passes);

}  // namespace assay::portable_shaders
