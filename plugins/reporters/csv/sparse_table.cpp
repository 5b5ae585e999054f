#include "sparse_table.hpp"

#include <cmath>

#include "common/json.hpp"
#include "common/text.hpp"

namespace assay::csv {
namespace {

std::string text_cell(std::string_view text) {
  std::string cell = reporting::sanitized_lines(text);
  // A spreadsheet takes a cell that starts so for a formula, in quotes or not.
  const size_t first = cell.find_first_not_of(" \t\n");
  if (first != std::string::npos && first == cell.find_first_of("=+-@")) cell.insert(0, "'");
  // Any of the separators calls for quotes, as the reader may guess at another than ours.
  if (cell.find_first_of(",;\t\n\"") == std::string::npos) return cell;
  return '"' + reporting::replaced(cell, "\"", "\"\"") + '"';
}

}  // namespace

std::string cell_of(const Value& value) {
  switch (value.type()) {
    case ASSAY_VALUE_NULL: return "";
    case ASSAY_VALUE_TEXT: return text_cell(value.text());
    case ASSAY_VALUE_REAL: return std::isfinite(value.real()) ? number_text(value.real()) : "";
    case ASSAY_VALUE_LIST:
    case ASSAY_VALUE_MAP: return text_cell(json_text(value));
    default: return json_text(value);
  }
}

size_t SparseTable::column(const std::string& name, size_t section) {
  const auto [place, is_new] = columns_.try_emplace(name, names_.size());
  if (is_new) {
    columns_by_section_.emplace(section, names_.size());
    names_.push_back(text_cell(distinct_names_.add(name)));
  }
  return place->second;
}

void SparseTable::put(size_t column, const Value& value) {
  if (column >= open_row_.size()) open_row_.resize(column + 1);
  if (!value.is_null()) open_row_[column] = cell_of(value);
}

void SparseTable::end_row() {
  rows_.push_back(join(open_row_, {"\0", 1}));
  open_row_.clear();
}

Words SparseTable::row(size_t index) const { return in_order(split(rows_[index], '\0')); }

Words SparseTable::in_order(Words cells) const {
  cells.resize(names_.size());
  Words ordered;
  for (const auto& each : columns_by_section_) ordered.push_back(std::move(cells[each.second]));
  return ordered;
}

}  // namespace assay::csv
