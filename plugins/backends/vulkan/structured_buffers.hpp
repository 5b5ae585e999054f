// Direct3D's layout of a StructuredBuffer's elements, which glslang does not give them.
#pragma once

#include "constants.hpp"
#include "spirv.hpp"

namespace assay::vulkan {

/// Lays out the storage buffers as C would, so that a float3 takes 12 bytes and not 16. Returns
/// whether anything moved; the module may then need the feature scalarBlockLayout.
bool pack_structured_buffers(Module& module, const Constants& constants);

}  // namespace assay::vulkan
