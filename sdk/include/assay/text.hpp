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

/// Three significant digits, or the whole part if that is longer: "0.0123", "12.3", "1234".
inline std::string short_number_text(double number) {
  int decimals = 0;
  for (double scaled = std::abs(number); scaled > 0 && scaled < 99.95 && decimals < 9;
       scaled *= 10) {
    ++decimals;
  }
  std::array<char, 320> text{};
  const auto format = std::chars_format::fixed;
  return {text.data(), std::to_chars(text.begin(), text.end(), number, format, decimals).ptr};
}

/// In the first of `units`, each `step` times the one before, that needs at most three digits.
inline std::string scaled_text(double number, double step,
                               std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; std::abs(number) >= 999.5 && unit + 1 != units.end(); ++unit) number /= step;
  return short_number_text(number) + " " + *unit;
}

inline std::string time_text(double time_ns) {
  return scaled_text(time_ns, 1000, {"ns", "us", "ms", "s"});
}

inline std::string bytes_text(uint64_t bytes) {
  if (bytes < 1000) return std::to_string(bytes) + " B";
  return scaled_text(static_cast<double>(bytes), 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB"});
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

/// The columns that printable text takes: two for the scripts of East Asia and for emoji.
inline size_t text_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    const bool combines = code >= 0x300 && code < 0x370;
    const bool is_wide =
        (code >= 0x2e80 && code < 0xd800) || (code >= 0xff00 && code <= 0xff60) || code >= 0x1f300;
    width += (combines ? 0U : 1U) + (is_wide ? 1U : 0U);
    text.remove_prefix(std::max<size_t>(bytes, 1));
  }
  return width;
}

/// Any text as printable lines of at most `width` columns, broken at spaces where it has them.
inline std::vector<std::string> wrapped(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  do {
    const std::string_view paragraph = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(paragraph.size() + 1, text.size()));
    const std::string shown = printable(paragraph);
    std::string line;
    size_t columns = 0;
    for (std::string_view rest = shown; !rest.empty();) {
      const std::string_view character = rest.substr(0, first_character(rest).bytes);
      rest.remove_prefix(character.size());
      line += character;
      columns += text_width(character);
      if (columns <= width) continue;
      const size_t space = line.rfind(' ');
      const bool has_space = space != std::string::npos && space > 0;
      lines.push_back(line.substr(0, has_space ? space : line.size() - character.size()));
      line.erase(0, lines.back().size() + (has_space ? 1 : 0));
      columns = text_width(line);
    }
    if (!line.empty() || shown.empty()) lines.push_back(line);
  } while (!text.empty());
  return lines;
}

}  // namespace assay
