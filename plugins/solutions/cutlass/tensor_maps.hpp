// Having NVIDIA's driver encode the tensor maps that a plan asks for.
#pragma once

#include "device/plan.hpp"

namespace assay::cutlass_plugin {

/// Puts each in its place among the parameters.
void encode_tensor_maps(Plan& plan);

}  // namespace assay::cutlass_plugin
