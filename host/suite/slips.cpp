#include "host/suite/slips.hpp"

#include <algorithm>
#include <bit>

#include "host/suite/encoding.hpp"

namespace assay::host {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

}  // namespace

bool is_json(std::string_view text) { return trim(text).starts_with('{'); }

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

void refuse_odd_indents(std::string_view text, const Position& file, bool after_spaces) {
  if (is_json(text)) return;
  for (size_t start = 0; start < text.size();
       start = std::min(text.find('\n', start), text.size()) + 1) {
    const size_t first = std::min(text.find_first_not_of(" \t", start), text.size());
    const std::string_view rest = text.substr(first);
    if (rest.empty() || rest[0] == '\n' || rest[0] == '#') continue;
    if (rest.starts_with("\u00a0") || rest.starts_with("\ufeff")) {
      throw InputError(
          position_in(text, first, file),
          "a no-break space or a byte-order mark starts this line, unseen; use spaces");
    }
    const size_t tab = text.substr(start, first - start).find('\t');
    if (tab == 0 || (after_spaces && tab != npos)) {
      throw InputError(position_in(text, start + tab, file),
                       "a tab cannot indent YAML; use spaces");
    }
  }
}

std::optional<std::string_view> number_with_commas(std::string_view text, size_t start,
                                                   bool is_in_list) {
  constexpr size_t longest = 15;
  const std::string_view before = text.substr(0, start);
  std::string_view number = text.substr(start, longest + 2);
  if (before.ends_with(',') || number[0] < '1' || number[0] > '9') return std::nullopt;
  number = number.substr(0, number.find_first_not_of("0123456789,"));
  if (number.ends_with(',')) number.remove_suffix(1);
  const std::string_view after = text.substr(start + number.size());
  if (number.size() < 5 || number.size() > longest || after.find_first_of(",]} \n") != 0)
    return std::nullopt;
  uint64_t joined = 0;
  for (size_t at = 0; at < number.size(); ++at) {
    if (is_digit(number[at]) == ((number.size() - at) % 4 == 0)) return std::nullopt;
    if (is_digit(number[at])) joined = 10 * joined + static_cast<uint64_t>(number[at] - '0');
  }
  const bool is_set_apart = before.ends_with(", ") || after.starts_with(", ");
  return !is_in_list || is_set_apart || std::has_single_bit(joined) ? std::optional(number)
                                                                    : std::nullopt;
}

std::optional<size_t> folded_item(std::string_view text, size_t start, std::string_view value) {
  const std::string_view rest = text.substr(start);
  for (size_t dash = value.find(" - "); dash != npos; dash = value.find(" - ", dash + 1)) {
    const size_t next = rest.find_first_not_of(" \n", dash);
    if (next == npos || rest[next] != '-') break;
    if (rest.substr(dash, next - dash).find('\n') != npos) return start + next;
  }
  return std::nullopt;
}

}  // namespace assay::host
