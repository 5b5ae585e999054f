#include "page.hpp"

#include <array>

#include "common/text.hpp"
#include "wording/excerpt.hpp"

namespace assay::table {
namespace {

/// Nearly all text is, and needs neither escaping nor decoding.
bool is_plain(std::string_view text) {
  return std::all_of(text.begin(), text.end(),
                     [](char each) { return each >= ' ' && each <= '~'; });
}

}  // namespace

size_t width_of(std::string_view text) {
  return is_plain(text) ? text.size() : text_width(printable(text));
}

void Page::put(std::string_view text, Ink ink) {
  constexpr std::array codes{"", "\033[1m", "\033[2m", "\033[32m", "\033[33m", "\033[31m"};
  const bool is_inked = output_.colour() && ink != Ink::plain && !text.empty();
  if (is_inked) line_ += codes.at(static_cast<size_t>(ink));
  line_ += is_plain(text) ? text : std::string_view(printable(text));
  if (is_inked) line_ += "\033[0m";
  column_ += width_of(text);
}

void Page::move_to(size_t column) {
  if (column > column_) line_.append(column - std::exchange(column_, column), ' ');
}

void Page::put_before(size_t column, std::string_view text, Ink ink) {
  if (text.empty()) return;
  move_to(std::max(column - std::min(column, text_width(text)), column_ + 1));
  put(text, ink);
}

void Page::end_line() {
  line_.erase(line_.find_last_not_of(' ') + 1);
  output_.write(line_ += '\n');
  line_.clear();
  column_ = 0;
}

void Page::paragraph(size_t indent, std::string_view text, Ink ink) {
  const auto print = [&](std::string_view line) {
    move_to(indent);
    put(line, ink);
    end_line();
  };
  const size_t width = page_width - std::min(std::max(indent, column_), page_width / 2);
  if (text.size() <= width && is_plain(text)) return print(text);
  for (const std::string& line : wrapped(text, width)) print(line);
}

void Page::name(size_t indent, std::string_view text, Ink ink) {
  paragraph(indent, is_plain(text) ? text : std::string_view(printable(text)), ink);
}

void Page::label(size_t indent, size_t limit, std::string_view text, Ink ink) {
  move_to(indent);
  if (column_ + width_of(text) > limit) return name(indent, text, ink);
  put(text, ink);
}

void Page::message(size_t indent, std::string_view text, bool whole, Ink ink) {
  constexpr size_t most_lines = 12;
  for (const std::string& line :
       whole ? wording::lines_of(text) : wording::excerpt(text, most_lines))
    paragraph(indent, line, std::exchange(ink, Ink::plain));
}

void Page::list(const char* heading, const Value& texts, Ink ink) {
  if (texts.list().empty()) return;
  end_line();
  paragraph(0, heading, ink);
  for (const Value& text : texts.list()) {
    put("- ");
    paragraph(2, text.text());
  }
}

}  // namespace assay::table
