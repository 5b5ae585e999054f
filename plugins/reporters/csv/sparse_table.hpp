// Rows of CSV that each fill some of the columns, which are not all known until the last row.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include <assay/value.hpp>

#include "common/words.hpp"
#include "reporting/sanitize.hpp"

namespace assay::csv {

/// Quoted where it must be, and never a formula. A list or a map is JSON.
std::string cell_of(const Value& value);

class SparseTable {
 public:
  /// The column of that name, which is made if it is new. Columns stand in the order of their
  /// `section`, and within one as they were made.
  size_t column(const std::string& name, size_t section);

  void put(size_t column, const Value& value);
  void end_row();

  size_t row_count() const { return rows_.size(); }
  /// These two give cells in the order of the columns.
  Words header() const { return in_order(names_); }
  Words row(size_t index) const;

 private:
  Words in_order(Words cells) const;

  std::unordered_map<std::string, size_t> columns_;
  std::multimap<size_t, size_t> columns_by_section_;
  reporting::DistinctNames distinct_names_;
  Words names_;
  Words open_row_;
  Words rows_;  ///< To save memory, each is one text with a zero byte between its cells.
};

}  // namespace assay::csv
