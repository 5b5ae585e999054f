// Lines of at most 100 columns, in colour where the reader wants it.
#pragma once

#include <string>
#include <string_view>

#include <assay/reporter.hpp>

namespace assay::table {

inline constexpr size_t page_width = 100;

enum class Ink { plain, bold, faint, green, yellow, red };

/// The columns that any text takes on a page.
size_t width_of(std::string_view text);

class Page {
 public:
  explicit Page(Output output) : output_(output) {}

  bool unicode() const { return output_.unicode(); }
  size_t column() const { return column_; }

  /// Adds to the line. Any text is safe.
  void put(std::string_view text, Ink ink = Ink::plain);
  /// Moves right to that column, if the line is not past it.
  void move_to(size_t column);
  /// Ends the text at that column, or further right to keep a space before it.
  void put_before(size_t column, std::string_view text, Ink ink = Ink::plain);
  void end_line();
  /// Whole lines, wrapped. The first goes on from where the line is.
  void paragraph(size_t indent, std::string_view text, Ink ink = Ink::plain);
  /// The same for a name, in which a line feed must not start what would pass for another row.
  void name(size_t indent, std::string_view text, Ink ink = Ink::plain);
  /// The start of a row. If it would pass the column `limit`, it takes lines of its own.
  void label(size_t indent, size_t limit, std::string_view text, Ink ink = Ink::plain);
  /// Why something failed, in an excerpt unless it is wanted `whole`. The first line is inked.
  void message(size_t indent, std::string_view text, bool whole, Ink ink);
  /// The texts under that heading, unless there are none.
  void list(const char* heading, const Value& texts, Ink ink);

 private:
  Output output_;
  std::string line_;
  size_t column_ = 0;
};

}  // namespace assay::table
