// Reflection of shader model 6, from the comments that head DXC's listing (its option -Fc).
#pragma once

#include "shader.hpp"

namespace assay::d3d12 {

/// Lists the resources that the code uses. Throws Failed if the listing is not as expected.
Shader reflect_dxil(std::string code, std::string_view listing);

}  // namespace assay::d3d12
