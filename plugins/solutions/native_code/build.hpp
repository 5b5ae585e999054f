// Compiles a source into a shared library, or finds that library in the compile cache.
#pragma once

#include <span>
#include <string>

#include "arguments.hpp"
#include "user_code.hpp"

namespace assay::native {

/// It exports a trampoline for each call.
struct BuiltLibrary {
  std::string compiler;  ///< Its name and version.
  std::string bytes;
  std::string path{};  ///< A lasting file with those bytes. Empty if there is none.
};

/// Throws Failed with the compiler's messages, or Unavailable if there is no compiler.
BuiltLibrary build(const UserCode& code, std::span<const Call> calls);

}  // namespace assay::native
