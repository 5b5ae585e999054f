// What a source declares. Reflection leaves out whatever the entry point does not use, and yet that
// takes its arguments, so that a knob cannot shift the others.
#pragma once

#include "common/words.hpp"
#include "shader.hpp"

namespace assay::d3d12 {

struct Declarations {
  /// Each is marked as unused. A constant that could not be understood has no dtype.
  std::vector<Resource> resources;
  /// The groupshared variables that have an array inside an array or a struct.
  Words nested_shared_arrays;
};

/// `text` has been preprocessed. What this cannot read, it passes over.
Declarations declarations_in(std::string_view text, bool has_16_bit_types);

/// Both lists as one, in the order in which arguments fill them.
std::vector<Resource> in_argument_order(const std::vector<Resource>& used,
                                        const std::vector<Resource>& declared);

}  // namespace assay::d3d12
