// What a WGSL entry point takes. It is read from the text, as wgpu tells nothing of a module.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <assay/value.hpp>

#include "wgsl_declarations.hpp"

namespace assay::wgpu {

enum class Binding { read, read_write, uniform };

struct Interface {
  std::vector<Binding> bindings;            ///< By their numbers.
  std::vector<std::string> workgroup_size;  ///< The entry's, as up to three expressions.
  Value parameters;                         ///< As compiler.h describes them, or null.
};

/// Of valid WGSL. Throws Invalid unless its buffers are numbered from 0 in group 0.
Interface interface_of(const Declarations& source, std::string_view entry);

}  // namespace assay::wgpu
