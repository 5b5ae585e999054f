// What is read from, and written in, the text of C and its kin without parsing it.
#pragma once

#include <string>
#include <string_view>

#include <assay/text.hpp>
#include <assay/value.hpp>

#include "common/words.hpp"

namespace assay::native {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_in_word(char letter) {
  return letter == '_' || is_digit(letter) || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

/// The run of letters and digits at its start.
inline std::string_view first_word(std::string_view text) {
  size_t end = 0;
  while (end < text.size() && is_in_word(text[end])) ++end;
  return text.substr(0, end);
}

/// With what `change` makes of each run of letters and digits.
template <class Change>
std::string with_words(std::string_view text, const Change& change) {
  std::string changed;
  while (!text.empty()) {
    const std::string word(first_word(text));
    changed += word.empty() ? std::string(1, text.front()) : change(word);
    text.remove_prefix(std::max<size_t>(word.size(), 1));
  }
  return changed;
}

/// Expressions count things, so "48KiB" becomes "48Ki", and "2MB" becomes "2e6".
inline std::string without_byte_units(const std::string& expression) {
  return with_words(expression, [](const std::string& word) {
    if (!is_digit(word[0]) || !word.ends_with('B')) return word;
    std::string count = word.substr(0, word.size() - 1);
    const size_t prefix = std::string_view("kmgt").find(lower(count).back());
    if (prefix == std::string_view::npos) return count;
    return count.substr(0, count.size() - 1) + "e" + std::to_string(3 * (prefix + 1));
  });
}

inline bool has_word(std::string_view text, std::string_view word) {
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !is_in_word(text[at - 1])) && first_word(text.substr(at)) == word) return true;
  }
  return false;
}

/// A knob's value as source text.
inline std::string literal_of(const Value& value) {
  if (value.is_text()) return value.text();
  if (value.type() == ASSAY_VALUE_BOOL) return value.flag() ? "1" : "0";
  if (value.type() == ASSAY_VALUE_REAL) return number_text(value.real());
  if (value.type() == ASSAY_VALUE_UNSIGNED) return std::to_string(value.count());
  return std::to_string(value.integer());
}

/// The compiler then looks beside that file for what it includes, and names it in its messages.
inline std::string include_line(const std::string& path) { return "#include \"" + path + "\"\n"; }

/// What compilers' messages call the lines that we write after a user's source.
inline constexpr std::string_view our_lines = "<the suite's entry and args>";

}  // namespace assay::native
