// A source in GLSL, HLSL or SPIR-V, to a module.
#pragma once

#include <string>

#include <assay/abilities/compiler.h>

#include "spirv.hpp"

namespace assay::vulkan {

/// A define that names a specialisation constant does not become a macro. `file` is for messages.
Module compile_module(const assay_source& source, const std::string& file);

}  // namespace assay::vulkan
