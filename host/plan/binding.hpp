// Parameters as the user wrote them, checked against a schema and completed with its defaults.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <assay/error.hpp>

#include "host/abi/schema.hpp"

namespace assay::host {

/// A field's name, and its value as it was written.
using FieldTexts = std::vector<std::pair<std::string, std::string>>;

struct Bound {
  Value values;  ///< Every field, in the schema's order. Null where it rests on an unknown fact.
  Value shown;   ///< Those that an id shows: the sizes, and what is not at its default.
  std::string unknown_fact;  ///< The first fact that was wanted and is not known, if any.
};

/// Each of its `faults` starts with the field's name, if there is such a field.
struct FieldErrors : Invalid {
  explicit FieldErrors(Words all) : Invalid(all.front()), faults(std::move(all)) {}
  Words faults;
};

/// `facts` are a device's, or null without one; `fact_names` are all that some device may have.
/// Throws FieldErrors.
Bound bind_fields(const FieldSpecs& schema, const FieldTexts& given, const Value& facts,
                  const Words& fact_names = standard_facts());

}  // namespace assay::host
