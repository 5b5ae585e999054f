// WGSL promises that workgroup memory starts as zeros, and wgpu-native 27 has no way to ask for it.
#pragma once

#include <string>
#include <string_view>

#include "wgsl_declarations.hpp"

namespace assay::wgpu {

/// Valid WGSL, in which `entry` first zeroes the workgroup variables that it can reach, with all
/// its invocations sharing the work. The text keeps its lines, and is unchanged if there are none.
std::string with_zeroed_workgroup_memory(const Declarations& source, std::string_view entry);

}  // namespace assay::wgpu
