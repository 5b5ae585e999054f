// A source's `defines` as text of the kernel's own language.
#pragma once

#include <string>

#include <assay/value.hpp>

namespace assay {

/// With a point or an exponent, so that no language takes it for an integer.
std::string real_literal(double number);

/// What a macro of this value expands to.
std::string macro_text(const Value& value);

/// A #define for each. They are lines of the source and not flags, because a value may hold spaces
/// and commas, at which compilers split their flags.
std::string define_lines(const Value& defines);

}  // namespace assay
