#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "common/hash.hpp"
#include "common/json.hpp"
#include "winner_tables.hpp"

namespace assay::winners {
namespace {

constexpr const char* c_start =
    R"(/* The best knobs for each problem, as assay measured them. Each function gives the row with the
 * nearest sizes among those whose other arguments match, or NULL. */
#ifndef ASSAY_WINNERS_{0}
#define ASSAY_WINNERS_{0}

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifndef ASSAY_SIZE_RATIO
#define ASSAY_SIZE_RATIO
static inline double assay_size_ratio(int64_t one, int64_t other) {{
  const double ratio = (one > 0 ? (double)one : 0.5) / (other > 0 ? (double)other : 0.5);
  return ratio > 1 ? ratio : 1 / ratio;
}}
#endif
{1}
#endif
)";

constexpr const char* c_table = R"(
typedef struct {name}_row {{
{members}}} {name}_row;

static inline const {name}_row* {name}_pick({parameters}) {{
  static const {name}_row rows[] = {{
{rows}  }};
  const {name}_row* nearest = NULL;
  double least = 0;
  for (const {name}_row* row = rows; row != rows + sizeof rows / sizeof rows[0]; ++row) {{
    const double distance = {distance};
    if ({mismatch}(nearest != NULL && distance >= least)) continue;
    nearest = row;
    least = distance;
  }}
  return nearest;
}}
)";

/// Distinct names that C and C++ both take.
class Identifiers {
 public:
  std::string add(std::string name) {
    std::ranges::replace_if(
        name, [](uint8_t letter) { return std::isalnum(letter) == 0; }, '_');
    if (name.empty() || std::isdigit(static_cast<uint8_t>(name[0])) != 0 || name[0] == '_')
      name.insert(0, "n");
    while (!add_once(taken_, name)) name += '_';
    return name;
  }

 private:
  Words taken_ = split(
      "NULL alignas alignof and asm auto bool break case catch char class compl concept const "
      "constexpr continue default delete distance do double else enum explicit export extern false "
      "float for friend goto if inline int int64_t least linux long mutable namespace nearest new "
      "not operator or private protected public register requires restrict return row rows short "
      "signed sizeof static strcmp struct switch template this throw true try typedef typename "
      "typeof union unix unsigned using virtual void volatile while xor "
      "and_eq assay_size_ratio bitand bitor char16_t char32_t char8_t co_await co_return co_yield "
      "const_cast consteval constinit decltype dynamic_cast EOF errno noexcept not_eq nullptr "
      "or_eq reinterpret_cast static_assert static_cast thread_local typeid wchar_t xor_eq",
      ' ');
};

/// Octal escapes end after three digits, and leave no room for a trigraph.
std::string c_string(const std::string& text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const auto code = static_cast<uint8_t>(letter);
    const bool is_plain =
        code >= ' ' && code <= '~' && letter != '"' && letter != '\\' && letter != '?';
    literal += is_plain ? std::string(1, letter) : fmt::format("\\{:03o}", code);
  }
  return literal + "\"";
}

/// A member of the struct, with its value in each row.
struct Column {
  std::string name;
  Value::List values;

  bool has_only(bool (Value::*is_kind)() const) const {
    return std::ranges::all_of(values, [&](const Value& each) {
      return each.is_null() || each.type() == ASSAY_VALUE_BOOL || (each.*is_kind)();
    });
  }
  bool is_text = !has_only(&Value::is_number);
  std::string declaration = (is_text                        ? "const char* "
                             : has_only(&Value::is_integer) ? "int64_t "
                                                            : "double ") +
                            name;

  std::string literal(size_t row) const {
    const Value& value = values[row];
    if (is_text)
      return c_string(value.is_text() ? value.text() : value.is_null() ? "" : json_text(value));
    return value.is_number() ? json_text(value) : value == true ? "1" : "0";
  }
};

std::vector<Column> columns_of(const Table& table) {
  Identifiers names;
  std::vector<Column> columns;
  const auto add = [&](const std::string& name, const auto& value_in) {
    Value::List values;
    for (const Table::Row& row : table.rows) values.push_back(value_in(row));
    columns.push_back({names.add(name), std::move(values)});
  };
  for (const Words& keys : {table.sizes, table.kinds}) {
    for (const std::string& key : keys)
      add(key, [&](const Table::Row& row) { return row.keys[key]; });
  }
  add("winner", [](const Table::Row& row) { return Value(row.winner); });
  Words knobs;
  for (const Table::Row& row : table.rows) {
    for (const std::string& knob : keys_of(row.knobs)) add_once(knobs, knob);
  }
  for (const std::string& knob : knobs)
    add(knob, [&](const Table::Row& row) { return row.knobs[knob]; });
  return columns;
}

std::string c_table_of(const Table& table, const std::string& name) {
  const std::vector<Column> columns = columns_of(table);
  std::string members;
  for (const Column& column : columns) members += "  " + column.declaration + ";\n";
  std::string rows;
  for (size_t row = 0; row < table.rows.size(); ++row) {
    Words cells;
    for (const Column& column : columns) cells.push_back(column.literal(row));
    rows += "      {" + join(cells) + "},\n";
  }
  Words parameters;
  Words ratios;
  std::string mismatch;
  for (size_t index = 0; index < table.sizes.size() + table.kinds.size(); ++index) {
    const Column& key = columns[index];
    parameters.push_back(key.declaration);
    if (index < table.sizes.size()) {
      ratios.push_back(fmt::format("assay_size_ratio(row->{0}, {0})", key.name));
    } else {
      mismatch += key.is_text ? fmt::format("strcmp(row->{0}, {0}) != 0 || ", key.name)
                              : fmt::format("row->{0} != {0} || ", key.name);
    }
  }
  return fmt::format(fmt::runtime(c_table), fmt::arg("name", name), fmt::arg("members", members),
                     fmt::arg("parameters", parameters.empty() ? "void" : join(parameters)),
                     fmt::arg("rows", rows), fmt::arg("mismatch", mismatch),
                     fmt::arg("distance", ratios.empty() ? "1" : join(ratios, " * ")));
}

}  // namespace

std::string c_header_of(const std::vector<Table>& tables) {
  Identifiers names;
  std::string text;
  for (const Table& table : tables)
    text += c_table_of(table, names.add(table.workload + "_" + table.solution));
  return fmt::format(fmt::runtime(c_start), hash_text(text), text);
}

}  // namespace assay::winners
