// Structs to and from Value, for workers' messages and the journal. A struct lists its fields once:
//
//   static void fields(auto& self, auto&& field) { field("seed", self.seed); ... }
//
// and an enum has a function `names_of`. A key that is absent leaves its field at its default.
#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <assay/value.hpp>

#include "host/system/clock.hpp"

namespace assay::host {

template <class Enum>
std::string name_of(Enum value) {
  return std::string(names_of(value).at(static_cast<size_t>(value)));
}

template <class Enum>
std::optional<Enum> enum_named(std::string_view name) {
  const auto names = names_of(Enum{});
  for (size_t index = 0; index < names.size(); ++index) {
    if (names[index] == name) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

template <class Enum>
std::vector<std::string> all_names() {
  const auto names = names_of(Enum{});
  return {names.begin(), names.end()};
}

template <class Type>
concept OptionalField = std::same_as<Type, std::optional<typename Type::value_type>>;
template <class Type>
concept ListField = std::same_as<Type, std::vector<typename Type::value_type>>;

template <class Type>
Value to_value(const Type& from) {
  if constexpr (OptionalField<Type>) {
    return from ? to_value(*from) : Value();
  } else if constexpr (ListField<Type>) {
    Value::List list;
    list.reserve(from.size());
    for (const auto& item : from) list.push_back(to_value(item));
    return list;
  } else if constexpr (std::is_enum_v<Type>) {
    return name_of(from);
  } else if constexpr (std::same_as<Type, Duration>) {
    return from.count();
  } else if constexpr (std::convertible_to<Type, Value>) {
    return from;
  } else {
    Value::Map map;
    Type::fields(from, [&](const char* key, const auto& field) {
      if (Value value = to_value(field); !value.is_null()) map.emplace_back(key, std::move(value));
    });
    return map;
  }
}

/// Throws std::invalid_argument for a value of another shape.
template <class Type>
Type from_value(const Value& from) {
  if constexpr (std::same_as<Type, Value>) {
    return from;
  } else if constexpr (OptionalField<Type>) {
    return from.is_null() ? Type() : Type(from_value<typename Type::value_type>(from));
  } else if constexpr (ListField<Type>) {
    Type list;
    list.reserve(from.list().size());
    for (const Value& item : from.list())
      list.push_back(from_value<typename Type::value_type>(item));
    return list;
  } else if constexpr (std::is_enum_v<Type>) {
    if (const auto value = enum_named<Type>(from.text())) return *value;
    throw std::invalid_argument("unknown name \"" + from.text() + "\"");
  } else if constexpr (std::same_as<Type, Duration>) {
    return Duration(from.integer());
  } else if constexpr (std::same_as<Type, std::string>) {
    return from.text();
  } else if constexpr (std::same_as<Type, bool>) {
    return from.flag();
  } else if constexpr (std::floating_point<Type>) {
    return from.real();
  } else if constexpr (std::unsigned_integral<Type>) {
    return static_cast<Type>(from.count());
  } else {
    Type record;
    Type::fields(record, [&]<class Field>(const char* key, Field& field) {
      if (const Value& value = from[key]; !value.is_null()) field = from_value<Field>(value);
    });
    return record;
  }
}

}  // namespace assay::host
