#include "common/text.hpp"

#include <algorithm>

namespace assay {

std::string short_number_text(double number) {
  int decimals = 0;
  for (double scaled = std::abs(number); scaled > 0 && scaled < 99.95 && decimals < 9;
       scaled *= 10) {
    ++decimals;
  }
  std::array<char, 320> text{};
  const auto format = std::chars_format::fixed;
  return {text.data(), std::to_chars(text.begin(), text.end(), number, format, decimals).ptr};
}

std::string scaled_text(double number, double step, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; std::abs(number) >= 999.5 && unit + 1 != units.end(); ++unit) number /= step;
  return short_number_text(number) + " " + *unit;
}

std::string time_text(double time_ns) {
  return scaled_text(time_ns, 1000, {"ns", "us", "ms", "s"});
}

std::string bytes_text(uint64_t bytes) {
  if (bytes < 1000) return std::to_string(bytes) + " B";
  return scaled_text(static_cast<double>(bytes), 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB"});
}

size_t text_width(std::string_view text) {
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

std::vector<std::string> wrapped(std::string_view text, size_t width) {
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
