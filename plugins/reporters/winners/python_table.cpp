#include <fmt/core.h>

#include "common/json.hpp"
#include "winner_tables.hpp"

namespace assay::winners {
namespace {

constexpr const char* python_picker = R"(}


def pick(workload, solution, /, **params):
    """The row with the nearest sizes among those of the same kind, or None.

    Give every key of the rows' "sizes" and "kind". Other parameters are ignored.
    """

    def distance(row):
        product = 1
        for name, size in row["sizes"].items():
            ratio = max(size, 0.5) / max(params[name], 0.5)
            product *= max(ratio, 1 / ratio)
        return product

    rows = [row for row in TABLES[workload, solution]
            if all(params[name] == value for name, value in row["kind"].items())]
    return min(rows, key=distance, default=None)
)";

/// JSON's texts and numbers are Python's too.
std::string python_literal(const Value& value) {
  if (value.type() == ASSAY_VALUE_BOOL) return value.flag() ? "True" : "False";
  if (value.is_null()) return "None";
  return value.is_number() || value.is_text() ? json_text(value) : json_text(json_text(value));
}

std::string python_dict(const Value& map, const Words& keys) {
  Words members;
  for (const std::string& key : keys)
    members.push_back(json_text(key) + ": " + python_literal(map[key]));
  return "{" + join(members) + "}";
}

}  // namespace

std::string python_table_of(const std::vector<Table>& tables) {
  std::string text =
      "\"\"\"The best knobs for each problem, as assay measured them.\"\"\"\n\nTABLES = {\n";
  for (const Table& table : tables) {
    text += fmt::format("    ({}, {}): [\n", json_text(table.workload), json_text(table.solution));
    for (const Table::Row& row : table.rows) {
      text +=
          fmt::format("        {{\"sizes\": {}, \"kind\": {}, \"knobs\": {}, \"winner\": {}}},\n",
                      python_dict(row.keys, table.sizes), python_dict(row.keys, table.kinds),
                      python_dict(row.knobs, keys_of(row.knobs)), json_text(row.winner));
    }
    text += "    ],\n";
  }
  return text + python_picker;
}

}  // namespace assay::winners
