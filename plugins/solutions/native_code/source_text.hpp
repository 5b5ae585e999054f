// Reading and writing the text of C-like languages and of expressions, without parsing it.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <assay/value.hpp>

namespace assay::native {

/// The name that compilers' messages give to the lines that assay adds after a user's source.
inline constexpr std::string_view generated_file = "<the suite's entry and args>";

/// The letters, digits and underscores at its start.
std::string_view first_word(std::string_view text);
/// Whether it is one word that does not start with a digit.
bool is_identifier(std::string_view text);
std::string replace_words(std::string_view text,
                          const std::function<std::string(const std::string&)>& replacement);

/// Expressions have no units, so "48KiB" becomes "48Ki", and "2MB" becomes "2e6".
std::string without_byte_units(std::string_view expression);

/// A knob's value as source text.
std::string literal_of(const Value& value);

/// A file's text, with no byte-order mark, and with lines that end in a backslash joined.
std::string read_spliced(const std::string& file);

}  // namespace assay::native
