// What is added to a kernel's WGSL, and the little that must be read from it, as wgpu tells
// nothing of a module that it has compiled.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <assay/value.hpp>

namespace assay::wgpu {

/// `text` with a constant for each of `defines`, or an alias for one that names a type. WGSL
/// ignores the order of declarations, so they go at the end: the text keeps its lines, and its
/// directives stay first.
std::string with_constants(std::string text, const Value& defines);

enum class Binding { read, read_write, uniform };

struct Interface {
  std::vector<Binding> bindings;            ///< By their numbers.
  std::vector<std::string> workgroup_size;  ///< The entry's, as up to three expressions.
  Value parameters;                         ///< As compiler.h describes them, or null.
};

/// Of valid WGSL. Throws Invalid unless its buffers are numbered from 0 in group 0.
Interface interface_of(std::string_view text, std::string_view entry);

}  // namespace assay::wgpu
