// A source made into a shared library, or that library from the compile cache.
#pragma once

#include <span>
#include <string>

#include "code.hpp"

namespace assay::native {

struct Built {
  std::string compiler;  ///< Its name and version.
  std::string image;     ///< The library's bytes. It exports the glue of each call.
};

/// Throws Failed with the compiler's messages, or Unavailable if there is no compiler.
Built build(const Code& code, std::span<const Call> calls);

}  // namespace assay::native
