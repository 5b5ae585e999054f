// The programs that compile HLSL: vkd3d-compiler for vkd3d, and DXC for WSL's own Direct3D.
#pragma once

#include <string>

#include <assay/abilities/compiler.h>

#include "common/process.hpp"
#include "shader.hpp"

namespace assay::d3d12 {

struct Compiler {
  std::string program;
  std::string version;  ///< With its name.
};

/// Each looks once, and throws Unavailable if there is none that is new enough.
const Compiler& vkd3d_compiler();
const Compiler& dxc();

/// The shader's resources are all that the source declares, in the order of the arguments.
Shader compile_with_vkd3d(const assay_source& source);
/// `profile` is like "cs_6_2".
Shader compile_with_dxc(const assay_source& source, const std::string& profile);

/// What both need:

/// The one that ASSAY_D3D12_COMPILER names, or else `name` in the build or on PATH. Its version is
/// the first line that it prints for --version.
Compiler find_compiler(const std::string& name, const std::string& remedy);

/// The name that messages give the source.
std::string file_of(const assay_source& source);

/// Both compilers only warn of a second #define, and then use it. Throws Failed.
void refuse_redefined_knobs(const assay_source& source, const std::string& warnings);

/// What the compiler said, or else how it ended.
std::string log_of(const ProgramResult& result);

}  // namespace assay::d3d12
