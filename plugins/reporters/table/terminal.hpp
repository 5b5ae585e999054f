// Lines of at most 100 columns, in colour where the reader wants it.
#pragma once

#include <string>
#include <string_view>

#include <assay/reporter.hpp>

#include "common/words.hpp"

namespace assay::table {

inline constexpr size_t line_width = 100;

enum class Style { plain, bold, faint, green, yellow, red };

/// The columns that any text takes in a terminal.
size_t width_of(std::string_view text);

class Terminal {
 public:
  explicit Terminal(Output output) : output_(output) {}

  size_t column() const { return column_; }

  /// Adds to the line. Any text is safe.
  void put(std::string_view text, Style style = Style::plain);
  /// Ends the text at that column, or further right to keep a space before it.
  void put_right_aligned(size_t column, std::string_view text, Style style = Style::plain);
  void end_line();
  /// A blank line, and then a paragraph.
  void section(std::string_view text, Style style);
  /// Whole lines, wrapped. The first goes on from where the line is.
  void paragraph(size_t indent, std::string_view text, Style style = Style::plain);
  /// The same for a name, in which a line feed must not start what would pass for another row.
  void name(size_t indent, std::string_view text, Style style = Style::plain);
  /// The start of a row. If it would pass the column `limit`, it takes lines of its own.
  void label(size_t indent, size_t limit, std::string_view text, Style style = Style::plain);
  /// Why something failed, in an excerpt unless it is wanted `whole`. Only the first line is
  /// styled.
  void message(size_t indent, std::string_view text, bool whole, Style style);
  /// The texts under that heading, unless there are none.
  void list(const char* heading, const Words& texts, Style style);

 private:
  void move_to(size_t column);

  Output output_;
  std::string line_;
  size_t column_ = 0;
};

}  // namespace assay::table
