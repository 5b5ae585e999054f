// The combinations of a grid, by number, so that none has to be listed before it is wanted.
#pragma once

#include <string>

#include "host/plan/binding.hpp"
#include "host/suite/suite.hpp"

namespace assay::host {

/// It stops counting soon after `max_cases`.
uint64_t combinations_in(const Grid& grid);

class Combination {
 public:
  /// The last axis changes fastest.
  Combination(const Grid& grid, uint64_t index);

  const FieldTexts& field_texts() const { return field_texts_; }
  /// Where the value of that name stands, or else `otherwise`.
  const Position& position_of(std::string_view name, const Position& otherwise) const;

 private:
  FieldTexts field_texts_;
  std::vector<const Position*> positions_;
};

/// "[k=64,m=32]" for a map, as ids show it; nothing for one that is empty.
std::string bracketed(const Value& map);

}  // namespace assay::host
