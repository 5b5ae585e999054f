#include "host/suite/yaml_lint.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include <assay/text.hpp>

#include "host/suite/encoding.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view blanks = " \t\n";

std::string_view after_comments(std::string_view text) {
  for (text = trim(text); text.starts_with('#'); text = trim(text))
    text.remove_prefix(std::min(text.find('\n'), text.size()));
  return text;
}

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

/// A line up to its first quote or comment from `start` on.
std::string_view unquoted_part(std::string_view line, size_t start) {
  size_t end = start;
  for (; end < line.size() && line[end] != '"' && line[end] != '\''; ++end) {
    if (line[end] == '#' && (end == 0 || blanks.find(line[end - 1]) != npos)) break;
  }
  return line.substr(0, end);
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

std::optional<InvisibleSpace> misplaced_space_in(std::string_view value) {
  auto space = find_invisible_space(value);
  while (space && space->offset > 0 && is_letter(value[space->offset - 1])) {
    const size_t end = space->offset + space->bytes;
    if (end == value.size() || !is_letter(value[end])) break;
    space = find_invisible_space(value, end);
  }
  return space;
}

std::optional<InvisibleSpace> misplaced_space_before(std::string_view text, int faulty_line) {
  std::optional<InvisibleSpace> last;
  for (size_t start = 0; start < text.size() && faulty_line-- > 0;) {
    const std::string_view line = text.substr(start, text.find('\n', start) - start);
    for (size_t at = 0; at < line.size();) {
      const std::string_view part = unquoted_part(line, at);
      if (auto space = misplaced_space_in(part.substr(at))) {
        space->offset += start + at;
        last = std::move(space);
      }
      if (part.size() == line.size() || line[part.size()] == '#') break;
      at = std::min(closing_quote(line, part.size()), line.size()) + 1;
    }
    start += line.size() + 1;
  }
  return last;
}

std::string note_on_invisible_space(std::string_view text) {
  const auto space = find_invisible_space(text);
  return space ? "; it holds " + space->name : "";
}

bool is_json(std::string_view text) {
  text = after_comments(text);
  return text.starts_with('{') && trim(text.substr(1)).starts_with('"');
}

size_t after_anchor(std::string_view text, size_t start) {
  if (start >= text.size() || text[start] != '&') return std::min(start, text.size());
  return std::min(text.find_first_not_of(blanks, text.find_first_of(blanks, start)), text.size());
}

size_t closing_quote(std::string_view text, size_t open) {
  const char quote = text[open];
  for (size_t at = open + 1; at < text.size(); ++at) {
    const bool escapes = quote == '"' ? text[at] == '\\' : text.substr(at, 2) == "''";
    if (!escapes && text[at] == quote) return at;
    if (escapes) ++at;
  }
  return npos;
}

bool swallows_keys(std::string_view quoted, int column) {
  for (size_t end = quoted.find('\n'); end != npos; end = quoted.find('\n', end + 1)) {
    const size_t first = quoted.find_first_not_of(' ', end + 1);
    if (first != npos && quoted[first] != '\n' && static_cast<int>(first - end) <= column)
      return true;
  }
  return false;
}

void refuse_odd_indents(std::string_view text, const Position& file,
                        std::optional<int> faulty_line) {
  if (after_comments(text).starts_with('{')) return;
  int line = 1;
  for (size_t start = 0; start < text.size();
       start = std::min(text.find('\n', start), text.size()) + 1, ++line) {
    const size_t first = std::min(text.find_first_not_of(" \t", start), text.size());
    const std::string_view rest = text.substr(first);
    if (rest.empty() || rest[0] == '\n' || rest[0] == '#') continue;
    if (rest.starts_with("\u00a0") || rest.starts_with("\ufeff")) {
      throw InputError(
          position_in(text, first, file),
          "a no-break space or a byte-order mark starts this line, unseen; use spaces");
    }
    const size_t tab = text.substr(start, first - start).find('\t');
    const bool is_near_a_fault = faulty_line && std::abs(line - *faulty_line) <= 1;
    if (tab == 0 || (is_near_a_fault && tab != npos)) {
      throw InputError(position_in(text, start + tab, file),
                       "a tab cannot indent YAML; use spaces");
    }
  }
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

std::optional<size_t> folded_item(std::string_view text, size_t start, std::string_view value) {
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
