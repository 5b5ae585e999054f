#include "host/report/json_lint.hpp"

#include <assay/error.hpp>
#include <assay/text.hpp>

#include "common/unicode.hpp"
#include "common/words.hpp"
#include "host/suite/encoding.hpp"
#include "host/suite/yaml_lint.hpp"

namespace assay::host {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_blank(char letter) {
  return letter == ' ' || letter == '\n' || letter == '\t' || letter == '\r';
}

bool is_punctuation(char letter) {
  return letter == ',' || letter == ':' || letter == '[' || letter == ']' || letter == '{' ||
         letter == '}' || letter == '"';
}

/// As C libraries print them: NaN, -nan, inf, Infinity; and on Windows -nan(ind) and 1.#INF.
bool is_non_number(std::string_view word) {
  if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
  const std::string small = lower(word);
  return small == "nan" || small == "inf" || small == "infinity" || small.starts_with("nan(") ||
         small.starts_with("1.#");
}

bool is_literal(std::string_view word) {
  const auto is_numeric = [](char letter) {
    return (letter >= '0' && letter <= '9') || letter == '.' || letter == '-' || letter == '+' ||
           letter == 'e' || letter == 'E';
  };
  return std::ranges::all_of(word, is_numeric) || word == "true" || word == "false" ||
         word == "null";
}

std::string line_number(std::string_view text, size_t at) {
  return "line " + std::to_string(position_in(text, at, {}).line);
}

[[noreturn]] void refuse_other_text(std::string_view text, size_t at) {
  const size_t start = text.substr(0, at).rfind('\n') + 1;  // npos counts as -1.
  const std::string_view line = trim(text.substr(start, text.find('\n', at) - start));
  if (const auto space = find_invisible_space(text.substr(at, 3)); space && space->offset == 0)
    throw Failed(line_number(text, at) + " has " + space->name + "; type a plain space there");
  throw Failed(
      line_number(text, at) +
      " has text that is not JSON, such as a log: " + printable(in_quotes(line)) +
      "; save the results apart from standard output, with --benchmark_out=FILE for Google "
      "Benchmark, --json FILE for nvbench, or --format json:FILE for assay");
}

/// Returns the place after its closing quote.
size_t skip_string(std::string_view text, size_t open) {
  size_t at = open + 1;
  for (; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] != '\\' || ++at == text.size()) continue;
    const bool is_unicode = text[at] == 'u' && text.substr(at + 1, 4).find_first_not_of(
                                                   "0123456789abcdefABCDEF") == npos;
    if (is_unicode || std::string_view("\"\\/bfnrt").find(text[at]) != npos) continue;
    throw Failed(line_number(text, at) +
                 " has a bare backslash, as in a Windows path, which JSON does not allow; write "
                 "each one twice, or as /");
  }
  return at + 1;
}

}  // namespace

std::string lint_json(std::string text) {
  text.erase(0, text.size() - without_byte_order_mark(text).size());
  int64_t depth = 0;
  bool has_begun = false;
  for (size_t at = 0; at < text.size();) {
    const char letter = text[at];
    size_t end = at + 1;
    const bool opens = letter == '{' || letter == '[';
    if (depth == 0 && !is_blank(letter) && (has_begun || !opens)) refuse_other_text(text, at);
    if (letter == '"') end = skip_string(text, at);
    if (letter == '}' || letter == ']') --depth;
    if (opens) ++depth;
    has_begun = has_begun || opens;
    if (!is_blank(letter) && !is_punctuation(letter)) {
      while (end < text.size() && !is_blank(text[end]) && !is_punctuation(text[end])) ++end;
      const std::string_view word = std::string_view(text).substr(at, end - at);
      // A word at the very end was cut off, which the parser says.
      if (!is_literal(word) && end < text.size()) {
        if (!is_non_number(word)) refuse_other_text(text, at);
        text.replace(at, word.size(), "\"\"" + std::string(word.size() - 2, ' '));
      }
    }
    at = end;
  }
  return text;
}

}  // namespace assay::host
