#include "page.hpp"

#include <array>

#include <assay/text.hpp>

namespace assay::table {

void Page::put(std::string_view text, Ink ink) {
  constexpr std::array codes{"", "\033[1m", "\033[2m", "\033[32m", "\033[33m", "\033[31m"};
  const std::string shown = printable(text);
  const bool is_inked = output_.colour() && ink != Ink::plain && !shown.empty();
  line_ += is_inked ? codes.at(static_cast<size_t>(ink)) + shown + "\033[0m" : shown;
  column_ += text_width(shown);
}

void Page::move_to(size_t column) {
  if (column > column_) put(std::string(column - column_, ' '));
}

void Page::put_before(size_t column, std::string_view text, Ink ink) {
  if (text.empty()) return;
  move_to(std::max(column - std::min(column, text_width(text)), column_ + 1));
  put(text, ink);
}

void Page::end_line() {
  line_.erase(line_.find_last_not_of(' ') + 1);
  output_.write(std::exchange(line_, {}) + "\n");
  column_ = 0;
}

void Page::paragraph(size_t indent, std::string_view text, Ink ink) {
  for (const std::string& line : wrapped(text, page_width - std::max(indent, column_))) {
    move_to(indent);
    put(line, ink);
    end_line();
  }
}

}  // namespace assay::table
