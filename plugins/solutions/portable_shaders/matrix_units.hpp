// The kernels that use Vulkan's cooperative matrices, which multiply f16 and add in f32.
#pragma once

#include "params/gemm.hpp"
#include "params/peak.hpp"
#include "passes.hpp"

namespace assay::portable_shaders {

/// Adds `pass`, which has gemm's operands and constants, if the device's matrix units can make the
/// product and the knob `unit` lets them. Returns whether it did.
bool add_matrix_gemm(const Job& job, Passes& passes, const GemmParams& gemm, Pass pass);

/// Throws Unsupported if the device has no such units for the type.
void add_matrix_peak(const Job& job, Passes& passes, const PeakParams& peak);

}  // namespace assay::portable_shaders
