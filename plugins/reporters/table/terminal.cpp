#include "terminal.hpp"

#include <algorithm>
#include <array>

#include "common/text.hpp"
#include "reporting/excerpt.hpp"
#include "reporting/sanitize.hpp"

namespace assay::table {

using reporting::is_plain_ascii;

size_t width_of(std::string_view text) {
  return is_plain_ascii(text) ? text.size() : text_width(printable(text));
}

void Terminal::put(std::string_view text, Style style) {
  constexpr std::array codes{"", "\033[1m", "\033[2m", "\033[32m", "\033[33m", "\033[31m"};
  const bool is_styled = output_.colour() && style != Style::plain && !text.empty();
  if (is_styled) line_ += codes.at(static_cast<size_t>(style));
  line_ += is_plain_ascii(text) ? text : std::string_view(printable(text));
  if (is_styled) line_ += "\033[0m";
  column_ += width_of(text);
}

void Terminal::move_to(size_t column) {
  if (column > column_) line_.append(column - std::exchange(column_, column), ' ');
}

void Terminal::put_right_aligned(size_t column, std::string_view text, Style style) {
  if (text.empty()) return;
  move_to(std::max(column - std::min(column, text_width(text)), column_ + 1));
  put(text, style);
}

void Terminal::end_line() {
  line_.erase(line_.find_last_not_of(' ') + 1);
  output_.write(line_ += '\n');
  line_.clear();
  column_ = 0;
}

void Terminal::section(std::string_view text, Style style) {
  end_line();
  paragraph(0, text, style);
}

void Terminal::paragraph(size_t indent, std::string_view text, Style style) {
  const auto print = [&](std::string_view line) {
    move_to(indent);
    put(line, style);
    end_line();
  };
  const size_t width = line_width - std::min(std::max(indent, column_), line_width / 2);
  if (text.size() <= width && is_plain_ascii(text)) return print(text);
  for (const std::string& line : wrapped(text, width)) print(line);
}

void Terminal::name(size_t indent, std::string_view text, Style style) {
  paragraph(indent, is_plain_ascii(text) ? text : std::string_view(printable(text)), style);
}

void Terminal::label(size_t indent, size_t limit, std::string_view text, Style style) {
  move_to(indent);
  if (column_ + width_of(text) > limit) return name(indent, text, style);
  put(text, style);
}

void Terminal::message(size_t indent, std::string_view text, bool whole, Style style) {
  constexpr size_t most_lines = 12;
  for (const std::string& line :
       whole ? reporting::lines_of(text) : reporting::excerpt(text, most_lines))
    paragraph(indent, line, std::exchange(style, Style::plain));
}

void Terminal::list(const char* heading, const Words& texts, Style style) {
  if (texts.empty()) return;
  section(heading, style);
  for (const std::string& text : texts) {
    put("- ");
    paragraph(2, text);
  }
}

}  // namespace assay::table
