#include "common/unicode.hpp"

#include <algorithm>

#include <utf8proc.h>

#include "common/text.hpp"

namespace assay {
namespace {

/// A byte that is not UTF-8 counts as a character of one column.
struct Glyph {
  size_t bytes = 1;
  size_t columns = 1;
  bool is_valid = false;
};

Glyph first_glyph(std::string_view text) {
  const auto [code, bytes] = first_character(text);
  if (bytes == 0) return {};
  const int columns = utf8proc_charwidth(static_cast<utf8proc_int32_t>(code));
  return {bytes, static_cast<size_t>(columns), true};
}

/// The longest start of `text` whose glyphs all `fit`, asked in order.
template <class Predicate>
std::string_view take_while(std::string_view text, Predicate fit) {
  size_t end = 0;
  while (end < text.size()) {
    const Glyph glyph = first_glyph(text.substr(end));
    if (!fit(glyph)) break;
    end += glyph.bytes;
  }
  return text.substr(0, end);
}

}  // namespace

Character first_character(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                      static_cast<utf8proc_ssize_t>(text.size()), &code);
  if (bytes <= 0) return {};
  return {static_cast<char32_t>(code), static_cast<size_t>(bytes)};
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\ufeff";
  while (text.starts_with(mark)) text.remove_prefix(mark.size());
  return text;
}

size_t find_invalid_utf8(std::string_view text) {
  const size_t end = take_while(text, [](Glyph glyph) { return glyph.is_valid; }).size();
  return end < text.size() ? end : std::string_view::npos;
}

std::string_view cut_to_bytes(std::string_view text, size_t bytes) {
  size_t taken = 0;
  return take_while(text, [&](Glyph glyph) { return (taken += glyph.bytes) <= bytes; });
}

std::string_view cut_to_width(std::string_view text, size_t columns) {
  size_t taken = 0;
  return take_while(text, [&](Glyph glyph) { return (taken += glyph.columns) <= columns; });
}

size_t text_width(std::string_view text) {
  size_t columns = 0;
  take_while(text, [&](Glyph glyph) {
    columns += glyph.columns;
    return true;
  });
  return columns;
}

std::vector<std::string> wrapped(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  do {
    const std::string_view paragraph = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(paragraph.size() + 1, text.size()));
    const std::string shown = printable(paragraph);
    std::string_view rest = shown;
    do {
      size_t end = cut_to_width(rest, width).size();
      if (end == 0 && !rest.empty()) end = first_glyph(rest).bytes;
      const size_t space = end < rest.size() ? rest.rfind(' ', end) : 0;
      const bool breaks_at_space = space != std::string_view::npos && space > 0;
      lines.emplace_back(rest.substr(0, breaks_at_space ? space : end));
      rest.remove_prefix(breaks_at_space ? space + 1 : end);
    } while (!rest.empty());
  } while (!text.empty());
  return lines;
}

}  // namespace assay
