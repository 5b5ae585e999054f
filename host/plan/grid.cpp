#include "host/plan/grid.hpp"

#include <algorithm>

#include "host/suite/quantity.hpp"

namespace assay::host {

uint64_t combinations_in(const Grid& grid) {
  uint64_t count = 1;
  for (const Axis& axis : grid) count = std::min(count * axis.values.size(), max_cases + 1);
  return count;
}

Combination::Combination(const Grid& grid, uint64_t index)
    : field_texts_(grid.size()), positions_(grid.size()) {
  for (size_t axis = grid.size(); axis-- > 0; index /= grid[axis].values.size()) {
    const LocatedText& value = grid[axis].values[index % grid[axis].values.size()];
    field_texts_[axis] = {grid[axis].name.text, value.text};
    positions_[axis] = &value.at;
  }
}

const Position& Combination::position_of(std::string_view name, const Position& otherwise) const {
  for (size_t axis = 0; axis < field_texts_.size(); ++axis) {
    if (field_texts_[axis].first == name) return *positions_[axis];
  }
  return otherwise;
}

std::string bracketed(const Value& map) {
  FieldTexts members;
  for (const auto& [key, value] : map.map()) members.emplace_back(key, spell(value));
  std::sort(members.begin(), members.end());
  std::string text;
  for (const auto& [key, value] : members) {
    text.append(text.empty() ? "[" : ",").append(key).append("=").append(value);
  }
  return text.empty() ? text : text + "]";
}

}  // namespace assay::host
