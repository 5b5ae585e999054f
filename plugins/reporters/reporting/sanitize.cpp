#include "sanitize.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace assay::reporting {

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char each) { return each >= ' ' && each <= '~'; });
}

std::string sanitized_line(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  return replaced(replaced(printable(text), "\ufffe", "\ufffd"), "\uffff", "\ufffd");
}

std::string sanitized_lines(std::string_view text) {
  std::string lines;
  for (size_t stop = 0; (stop = text.find_first_of("\n\t")) != std::string_view::npos;) {
    lines += sanitized_line(text.substr(0, stop)) + text[stop];
    text.remove_prefix(stop + 1);
  }
  return lines + sanitized_line(text);
}

std::string replaced(std::string text, std::string_view part, std::string_view replacement) {
  std::string done;
  size_t from = 0;
  for (size_t at = 0; (at = text.find(part, from)) != std::string::npos; from = at + part.size())
    done.append(text, from, at - from).append(replacement);
  return from == 0 ? std::move(text) : std::move(done.append(text, from));
}

std::string DistinctNames::add(std::string_view name) {
  std::string distinct = sanitized_line(name);
  for (size_t uses = ++uses_[distinct]; uses > 1; uses = ++uses_[distinct])
    distinct += " #" + std::to_string(uses);
  return distinct;
}

}  // namespace assay::reporting
