// Reflection of shader model 5.1, from the chunks of its container.
#pragma once

#include "shader.hpp"

namespace assay::d3d12 {

/// Lists the resources that the code uses. Throws Failed if it is malformed.
Shader reflect_dxbc(std::string code);

}  // namespace assay::d3d12
