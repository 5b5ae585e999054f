#include "common/text.hpp"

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

}  // namespace assay
