// Khronos' programs: glslc, spirv-val and spirv-dis.
#pragma once

#include <string>
#include <string_view>

#include "common/process.hpp"

namespace assay::vulkan {

/// The one that travels with the plugin, or else the one on PATH; ASSAY_GLSLC names another glslc.
/// Throws Unavailable.
std::string tool_path(const std::string& name);

/// Runs it in `folder`, or else where we are, with `input` as its standard input.
ProgramResult run_tool(const std::string& name, const Words& arguments, std::string_view input,
                       const std::string& folder = "");

}  // namespace assay::vulkan
