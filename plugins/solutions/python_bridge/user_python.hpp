// A Python function as a suite names it: `source`, `args` and `returns`.
#pragma once

#include <array>

#include <assay/tensor.hpp>

#include "native_code/arguments.hpp"

namespace assay::python {

inline bool names_python_file(const Definition& keys) {
  return keys["source"].text().ends_with(".py");
}

struct SourceFile {
  std::string path;
  Words files{};    ///< It, and the user's own files that it imports.
  Value preload{};  ///< The libraries that the warm process is to import for it.
  bool uses_torch = false;
};

/// Runs none of it, and tells the host of its files. A fault goes to the node.
SourceFile read_source(const Definition& node, const std::string& folder);

/// What Python gets for a scalar. One with no type is a name's value, whatever its kind. Throws
/// Invalid.
Value scalar_value(const native::Arg& scalar, const Value& names);

/// By their numbers in tensor.h.
inline constexpr std::array<const char*, 4> role_names{"in", "out", "in_out", "scratch"};

/// The fields of api.py's Tensor.
Value describe_tensor(const Tensor& tensor, const void* address, const char* backend);

}  // namespace assay::python
