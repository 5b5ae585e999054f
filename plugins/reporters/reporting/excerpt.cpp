#include "excerpt.hpp"

#include <algorithm>

#include "common/unicode.hpp"

namespace assay::reporting {
namespace {

size_t first_error(const Words& lines) {
  const auto found = std::find_if(lines.begin(), lines.end(), [](const std::string& line) {
    return line.find("error:") != std::string::npos;
  });
  return found == lines.end() ? 0 : static_cast<size_t>(found - lines.begin());
}

std::string shortened(const std::string& line) {
  constexpr size_t longest = 480;
  return line.size() <= longest ? line : std::string(cut_to_bytes(line, longest)) + " ...";
}

std::string gap(size_t lines) { return "... " + counted(lines, "more line"); }

}  // namespace

Words lines_of(std::string_view message) {
  constexpr size_t tab_stop = 8;  // As compilers have it, so that their carets stay in place.
  Words lines;
  for (std::string& line : split(message, '\n')) {
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (line.empty()) continue;
    std::string& spaced = lines.emplace_back();
    for (const char letter : line) {
      spaced.append(letter == '\t' ? tab_stop - spaced.size() % tab_stop : 1,
                    letter == '\t' ? ' ' : letter);
    }
  }
  return lines;
}

Words excerpt(std::string_view message, size_t most) {
  const Words lines = lines_of(message);
  if (lines.empty()) return {};
  const size_t error = first_error(lines);
  const size_t from = lines.size() > most && error > most / 2 ? error : 1;
  const size_t to = std::min(lines.size(), from + most - 1);
  Words shown{shortened(lines.front())};
  if (from > 1) shown.push_back(gap(from - 1));
  for (size_t index = from; index < to; ++index) shown.push_back(shortened(lines[index]));
  if (to < lines.size()) shown.push_back(gap(lines.size() - to));
  return shown;
}

std::string error_line(std::string_view message) {
  const Words lines = lines_of(message);
  return lines.empty() ? "" : shortened(lines[first_error(lines)]);
}

}  // namespace assay::reporting
