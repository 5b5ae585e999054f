// The facts that the devices of graphics APIs have in common.
#pragma once

#include <vector>

#include <assay/schema.hpp>

namespace assay::shaders {

/// Mesa's software drivers count the turns of all an invocation's loops together, and silently
/// leave every loop once there have been this many.
constexpr uint64_t llvmpipe_loop_iterations = 65535;

/// By its PCI or Khronos ID. Null if it is unknown.
const char* vendor_of(uint32_t khronos_id);

/// A backend's `own` facts, and then max_grid, max_block_threads, shared_bytes,
/// max_loop_iterations, f16 and f64.
std::vector<Field> fact_schema(std::vector<Field> own);

}  // namespace assay::shaders
