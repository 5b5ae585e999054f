#include "host/suite/yaml_lint.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "common/unicode.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view blanks = " \t\n";

/// The value of digits that have a comma before every third from the end.
std::optional<uint64_t> in_thousands(std::string_view number) {
  uint64_t joined = 0;
  for (size_t at = 0; at < number.size(); ++at) {
    if (is_digit(number[at]) == ((number.size() - at) % 4 == 0)) return std::nullopt;
    if (is_digit(number[at])) joined = 10 * joined + static_cast<uint64_t>(number[at] - '0');
  }
  return number.size() > 4 ? std::optional(joined) : std::nullopt;
}

const char* invisible_kind(char32_t code) {
  if (code == 0xa0 || code == 0x2007 || code == 0x202f) return "a no-break space";
  if (code == 0xad || code == 0x200b || code == 0x200e || code == 0x200f || code == 0x2060 ||
      code == 0xfeff || (code >= 0x202a && code <= 0x202e))
    return "an invisible character";
  if (code == 0x85 || code == 0x2028 || code == 0x2029) return "a Unicode line separator";
  const bool is_space = (code >= 0x2000 && code <= 0x200a) || code == 0x205f || code == 0x3000;
  return is_space ? "a typographic space" : nullptr;
}

/// Of any script.
bool is_letter(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
         static_cast<unsigned char>(byte) >= 0x80;
}

}  // namespace

std::optional<InvisibleSpace> find_invisible_space(std::string_view text, size_t start) {
  for (size_t at = start; at < text.size(); ++at) {
    if (static_cast<unsigned char>(text[at]) < 0xc2) continue;
    const auto [code, bytes] = first_character(text.substr(at));
    if (const char* kind = invisible_kind(code))
      return InvisibleSpace{at, bytes, fmt::format("{} (U+{:04X})", kind, uint32_t{code})};
  }
  return std::nullopt;
}

std::optional<InvisibleSpace> find_misplaced_space(std::string_view text, size_t start) {
  auto space = find_invisible_space(text, start);
  while (space && space->offset > 0 && is_letter(text[space->offset - 1])) {
    const size_t end = space->offset + space->bytes;
    if (end == text.size() || !is_letter(text[end])) break;
    space = find_invisible_space(text, end);
  }
  return space;
}

std::string note_on_invisible_space(std::string_view text) {
  const auto space = find_invisible_space(text);
  return space ? "; it holds " + space->name : "";
}

std::optional<size_t> find_indenting_tab(std::string_view text, size_t offset) {
  size_t start = text.substr(0, offset).rfind('\n') + 1;  // npos counts as -1.
  if (start > 0) start = text.substr(0, start - 1).rfind('\n') + 1;
  for (int lines = 0; lines < 3 && start < text.size(); ++lines) {
    const std::string_view line = text.substr(start, text.find('\n', start) - start);
    const size_t first = line.find_first_not_of(' ');
    if (first != npos && line[first] == '\t') return start + first;
    start += line.size() + 1;
  }
  return std::nullopt;
}

bool is_unclosed_quote(std::string_view text, size_t open, int key_column) {
  const char quote = text[open];
  for (size_t at = open + 1; at < text.size(); ++at) {
    if (quote == '"' ? text[at] == '\\' : text.substr(at, 2) == "''") {
      if (text.substr(at, 2) != "\\\n") ++at;  // An escape.
    } else if (text[at] == quote) {
      return false;
    } else if (text[at] == '\n') {
      const size_t first = text.find_first_not_of(' ', at + 1);
      if (first == npos || (text[first] != '\n' && std::cmp_less_equal(first - at, key_column)))
        return true;
    }
  }
  return true;
}

std::optional<std::string_view> number_with_commas(std::string_view text, size_t start,
                                                   bool is_in_list) {
  constexpr size_t longest = 15;
  const std::string_view before = text.substr(0, start);
  const std::string_view ahead = text.substr(start, longest + 2);
  if (before.ends_with(',') || ahead[0] < '1' || ahead[0] > '9') return std::nullopt;
  const size_t digits_end = std::min(ahead.find_first_not_of("0123456789,"), longest);
  for (size_t end = digits_end; end > 0; --end) {
    const std::string_view after = text.substr(std::min(start + end, text.size()));
    const auto joined = in_thousands(ahead.substr(0, end));
    if (!joined || after.find_first_of(",]} \n") != 0) continue;
    const bool goes_on = after.size() > 1 && after[0] == ',' && is_digit(after[1]);
    const bool is_set_apart = !goes_on && (before.ends_with(", ") || after.starts_with(", "));
    if (!is_in_list || is_set_apart || std::has_single_bit(*joined)) return ahead.substr(0, end);
  }
  return std::nullopt;
}

std::optional<size_t> find_folded_item(std::string_view text, size_t start,
                                       std::string_view value) {
  if (value.find('-') == npos) return std::nullopt;
  size_t at = start;
  for (const char letter : value) {
    if (blanks.find(letter) != npos) continue;
    const size_t next = text.find_first_not_of(blanks, at);
    if (next == npos) break;
    if (letter == '-' && text.substr(at, next - at).find('\n') != npos) return next;
    at = next + 1;
  }
  return std::nullopt;
}

}  // namespace assay::host
