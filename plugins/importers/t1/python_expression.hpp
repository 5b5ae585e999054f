// The Python expressions of a T1 file. They are parsed, never run. Both functions throw
// Unsupported, with the reason, for what they cannot keep the meaning of.
#pragma once

#include <string>

#include <assay/value.hpp>

namespace assay::t1 {

/// Of literals, lists, integer arithmetic, range, list, min, max and comprehensions with one `for`.
/// `lists` maps ProblemSize and each knob to its values.
Value evaluate_python(const std::string& text, const Value& lists);

/// As an expression of a suite. A knob stays a name, except as the one argument of min or max.
std::string translate_python(const std::string& text, const Value& lists);

}  // namespace assay::t1
