#include "source_text.hpp"

#include <algorithm>

#include <assay/text.hpp>

#include "common/files.hpp"
#include "common/unicode.hpp"

namespace assay::native {

std::string_view first_word(std::string_view text) {
  return text.substr(
      0, text.find_first_not_of("_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"));
}

bool is_identifier(std::string_view text) {
  return !text.empty() && first_word(text) == text && text[0] > '9';
}

std::string replace_words(std::string_view text,
                          const std::function<std::string(const std::string&)>& replacement) {
  std::string changed;
  while (!text.empty()) {
    const std::string word(first_word(text));
    changed += word.empty() ? std::string(1, text.front()) : replacement(word);
    text.remove_prefix(std::max<size_t>(word.size(), 1));
  }
  return changed;
}

std::string without_byte_units(std::string_view expression) {
  return replace_words(expression, [](const std::string& word) {
    if (is_identifier(word) || !word.ends_with('B')) return word;
    std::string count = word.substr(0, word.size() - 1);
    const size_t prefix = std::string_view("kmgt").find(lower(count).back());
    if (prefix == std::string_view::npos) return count;
    return count.substr(0, count.size() - 1) + "e" + std::to_string(3 * (prefix + 1));
  });
}

std::string literal_of(const Value& value) {
  if (value.is_text()) return value.text();
  if (value.type() == ASSAY_VALUE_BOOL) return value.flag() ? "1" : "0";
  if (value.type() == ASSAY_VALUE_REAL) return number_text(value.real());
  if (value.type() == ASSAY_VALUE_UNSIGNED) return std::to_string(value.count());
  return std::to_string(value.integer());
}

std::string read_spliced(const std::string& file) {
  std::string text;
  for (const std::string& line : split(without_byte_order_mark(read_file(file)), '\n')) {
    text += trim(line).ends_with('\\') ? line.substr(0, line.rfind('\\')) : line + "\n";
  }
  return text;
}

}  // namespace assay::native
