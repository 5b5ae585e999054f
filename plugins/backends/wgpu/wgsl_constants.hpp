// A source's `defines` as WGSL's constants, aliases and overrides.
#pragma once

#include <string>
#include <vector>

#include <assay/value.hpp>

#include "wgsl_declarations.hpp"

namespace assay::wgpu {

/// The text with a constant for each of `defines` that is no override of its own, or an alias for
/// one that names a type. WGSL ignores the order of declarations, so they go at the end: the text
/// keeps its lines, and its directives stay first.
std::string with_constants(const Declarations& source, const Value& defines);

struct Override {
  std::string key;  ///< Its @id, or else its name.
  double value;
};

/// Those of `defines` that the text declares with `override`. Throws Invalid for a value that is
/// not of its kind.
std::vector<Override> overrides_in(const Declarations& source, const Value& defines);

/// The text without its functions and variables, and with its overrides as constants, so that a
/// const_assert can use them.
std::string as_constants(const Declarations& source, const Value& defines);

}  // namespace assay::wgpu
