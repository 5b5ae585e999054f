// Rows that each fill some of the columns, which are not all known until the last has come.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <unordered_map>
#include <vector>

#include <assay/text.hpp>

#include "common/json.hpp"
#include "wording/sanitize.hpp"

namespace assay::csv {

/// A spreadsheet takes a cell that starts so for a formula, in quotes or not.
inline bool looks_like_formula(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\n");
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

/// Quoted if it has any of the separators, since its reader may guess at another than ours.
inline std::string text_cell(std::string_view text) {
  std::string cell = wording::sanitized_lines(text);
  if (looks_like_formula(cell)) cell.insert(0, "'");
  const auto is_special = [](char each) {
    return each == ',' || each == ';' || each == '\t' || each == '\n' || each == '"';
  };
  if (std::none_of(cell.begin(), cell.end(), is_special)) return cell;
  return '"' + wording::escaped(cell, "\"", [](char) { return "\"\""; }) + '"';
}

inline std::string cell_of(const Value& value) {
  switch (value.type()) {
    case ASSAY_VALUE_NULL: return "";
    case ASSAY_VALUE_TEXT: return text_cell(value.text());
    case ASSAY_VALUE_REAL: return std::isfinite(value.real()) ? number_text(value.real()) : "";
    case ASSAY_VALUE_LIST:
    case ASSAY_VALUE_MAP: return text_cell(json_text(value));
    default: return json_text(value);
  }
}

class Sheet {
 public:
  explicit Sheet(char separator) : separator_(separator) {}

  /// The column of that name, which is made if it is new. Columns stand in the order of their
  /// `section`, and within one as they were made.
  size_t column(const std::string& name, size_t section) {
    const auto [place, is_new] = places_.try_emplace(name, columns_.size());
    if (is_new) columns_.push_back({text_cell(names_.add(name)), section});
    return place->second;
  }

  void start_row() { starts_.push_back(cells_.size()); }

  void put(size_t column, const Value& value) {
    if (value.is_null()) return;
    text_ += cell_of(value);
    cells_.push_back({column, text_.size()});
  }

  /// Calls `take` with the names and then with each row, all without the ends of their lines.
  template <class Take>
  void each_line(Take take) const {
    std::vector<size_t> order(columns_.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](size_t one, size_t other) {
      return columns_[one].section < columns_[other].section;
    });
    std::vector<std::string_view> row;
    for (const Column& each : columns_) row.emplace_back(each.name);

    std::string line;
    const auto finish_line = [&] {
      line.clear();
      for (const size_t each : order) (line += std::exchange(row[each], {})) += separator_;
      line.pop_back();
      take(line);
    };
    finish_line();
    size_t begin = 0;
    for (size_t index = 0; index < starts_.size(); ++index) {
      const size_t last = index + 1 < starts_.size() ? starts_[index + 1] : cells_.size();
      for (size_t each = starts_[index]; each < last; ++each) {
        const Cell& cell = cells_[each];
        row[cell.column] = std::string_view(text_).substr(begin, cell.end - begin);
        begin = cell.end;
      }
      finish_line();
    }
  }

 private:
  struct Column {
    std::string name;
    size_t section;
  };
  struct Cell {
    size_t column;
    size_t end;  ///< In `text_`. It starts where the one before ends.
  };

  char separator_;
  std::vector<Column> columns_;
  std::unordered_map<std::string, size_t> places_;
  wording::DistinctNames names_;
  std::string text_;
  std::vector<Cell> cells_;
  std::vector<size_t> starts_;  ///< Each row's first cell.
};

}  // namespace assay::csv
