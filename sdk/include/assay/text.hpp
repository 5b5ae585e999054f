// Numbers and other people's text, made fit for a person to read. Nothing here uses the locale.
#pragma once

#include <algorithm>
#include <array>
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

struct Character {
  char32_t code = 0;
  size_t bytes = 0;  ///< 0 if the text does not start with valid UTF-8.
};

inline Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xc2 || lead > 0xf4) return {};
  const size_t bytes = size_t{2} + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
  if (text.size() < bytes) return {};
  char32_t code = lead & (0x7fU >> bytes);
  for (const char next : text.substr(1, bytes - 1)) {
    if ((static_cast<unsigned char>(next) & 0xc0U) != 0x80) return {};
    code = code << 6U | (static_cast<unsigned char>(next) & 0x3fU);
  }
  const bool overlong = (bytes == 3 && code < 0x800) || (bytes == 4 && code < 0x10000);
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return overlong || surrogate || code > 0x10ffff ? Character{} : Character{code, bytes};
}

/// One line that cannot steer a terminal: controls, marks that turn the direction of text, and
/// bytes that are not UTF-8 appear as \xNN.
inline std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    const bool steers = code < 0x20 || (code >= 0x7f && code < 0xa0) ||
                        (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    if (steers) {
      constexpr std::string_view digits = "0123456789abcdef";
      const auto byte = static_cast<unsigned char>(text.front());
      shown += {'\\', 'x', digits[byte >> 4U], digits[byte & 0xfU]};
    } else {
      shown += text.substr(0, bytes);
    }
    text.remove_prefix(steers ? 1 : bytes);
  }
  return shown;
}

}  // namespace assay
