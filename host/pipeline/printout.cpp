#include "host/pipeline/printout.hpp"

#include <algorithm>

#include "common/descriptor.hpp"
#include "common/text.hpp"
#include "host/results/serial.hpp"

namespace assay::host {
namespace {

std::string in_columns(const std::vector<Words>& rows) {
  constexpr size_t page = 100;
  constexpr size_t gap = 2;
  std::vector<size_t> widths;
  for (const Words& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column + 1 < row.size(); ++column) {
      widths[column] = std::max(widths[column], text_width(printable(row[column])) + gap);
    }
  }

  std::string text;
  for (const Words& row : rows) {
    std::string start;
    for (size_t column = 0; column + 1 < row.size(); ++column) {
      const std::string cell = printable(row[column]);
      start += cell + std::string(widths[column] - text_width(cell), ' ');
    }
    const size_t indent = text_width(start);
    for (const std::string& line : wrapped(row.back(), page - std::min(indent, page / 2))) {
      const std::string whole = start + line;
      text.append(whole, 0, whole.find_last_not_of(' ') + 1).append("\n");
      start.assign(indent, ' ');
    }
  }
  return text;
}

}  // namespace

void Printout::print(bool as_json) const {
  assay::print(as_json ? to_json(document, /*indented=*/true) + "\n" : in_columns(rows));
}

}  // namespace assay::host
