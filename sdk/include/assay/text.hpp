// Numbers and other people's text, made fit for a person to read. Nothing here uses the locale.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// The fewest digits that read back as the same number, with no exponent unless it is extreme.
inline std::string number_text(double number) {
  const bool is_extreme = number != 0 && !(std::abs(number) >= 1e-12 && std::abs(number) < 1e21);
  const auto format = is_extreme ? std::chars_format::scientific : std::chars_format::fixed;
  std::array<char, 40> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number, format).ptr};
}

namespace detail {

/// The length of the UTF-8 character that `text` starts with; 0 if it is malformed, a control
/// character, a line separator, or a mark that turns the direction of text.
inline size_t printable_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const auto bytes = static_cast<size_t>(std::countl_one(lead));
  if (bytes < 2 || bytes > 4 || text.size() < bytes) return 0;
  char32_t code = lead & (0x7fU >> bytes);
  for (const char next : text.substr(1, bytes - 1)) {
    if ((static_cast<unsigned char>(next) & 0xc0U) != 0x80) return 0;
    code = code << 6U | (static_cast<unsigned char>(next) & 0x3fU);
  }
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  constexpr std::array<char32_t, 3> lowest{0xa0, 0x800, 0x10000};
  const bool is_shown = within(lowest[bytes - 2], 0x10ffff) && !within(0xd800, 0xdfff) &&
                        !within(0x2028, 0x202e) && !within(0x2066, 0x2069);
  return is_shown ? bytes : 0;
}

}  // namespace detail

/// One line that is safe to print to a terminal: control characters, marks that turn the direction
/// of text, and bytes that are not UTF-8 appear as \xNN.
inline std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const size_t bytes = detail::printable_bytes(text);
    if (bytes == 0) {
      constexpr std::string_view digits = "0123456789abcdef";
      const auto byte = static_cast<unsigned char>(text.front());
      shown += {'\\', 'x', digits[byte >> 4U], digits[byte & 0xfU]};
    }
    shown += text.substr(0, bytes);
    text.remove_prefix(std::max<size_t>(bytes, 1));
  }
  return shown;
}

}  // namespace assay
