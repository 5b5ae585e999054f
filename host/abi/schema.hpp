// A plugin's schema, copied so that it can leave the worker that loaded the plugin.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <assay/base.h>

#include "common/words.hpp"
#include "host/system/record.hpp"

namespace assay::host {

struct FieldSpec {
  uint32_t type = ASSAY_FIELD_INTEGER;
  std::string name{};
  std::string help{};
  std::string unit{};
  bool always_in_id = false;
  std::optional<std::string> fallback{};
  Words choices{};
  std::optional<double> minimum{};
  std::optional<double> maximum{};
  bool is_derived = false;
  bool is_optional = false;

  ASSAY_FIELDS(type, name, help, unit, always_in_id, fallback, choices, minimum, maximum,
               is_derived, is_optional)
};
using FieldSpecs = std::vector<FieldSpec>;

/// Throws Failed for a field without a name.
FieldSpecs copy_schema(const assay_field* const* fields);
/// A list of texts, such as a field's choices.
Words copy_texts(const char* const* texts);

/// The `name` of each.
Words names_of_each(const auto& named) {
  Words names;
  for (const auto& each : named) add_once(names, each.name);
  return names;
}

/// The first with that `name`, or null.
template <class Named>
const Named* find_named(const std::vector<Named>& named, std::string_view name) {
  for (const Named& each : named) {
    if (each.name == name) return &each;
  }
  return nullptr;
}

/// Whether it can be a part of an id and of a command line.
bool is_plain_name(std::string_view name);

/// The facts of backend.h, which any device may have.
const Words& standard_facts();

}  // namespace assay::host
