// The one serialiser: structs to and from Value, for workers' messages, files and reporters.
//
// A struct lists its members once, with ASSAY_FIELDS(seed, took). Their names are the keys, so
// renaming one changes a file's format; a Duration's key gains "_ns". For other keys, it defines
//
//   static void fields(auto& self, auto&& field) { field("time_ns", self.time, Unset::null); }
//
// An enum has a function `names_of`. A key that is absent or null leaves its member at its default,
// unless it is among the struct's `required_keys`.
#pragma once

#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

#include <assay/value.hpp>

#include "host/system/clock.hpp"

#define ASSAY_FIELDS(...)                                                           \
  static void fields(auto& self, auto&& field) {                                    \
    BOOST_PP_SEQ_FOR_EACH(ASSAY_ONE_FIELD, , BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)) \
  }
#define ASSAY_ONE_FIELD(depth, unused, member) ASSAY_NAMED_FIELD(member)
#define ASSAY_NAMED_FIELD(member) \
  field(std::is_same_v<decltype(self.member), Duration> ? #member "_ns" : #member, self.member);

namespace assay::host {

/// What is written for a member that holds nothing. A struct with a constant `writes_nulls` has
/// `null` for all of them.
enum class Unset {
  omitted,  ///< No key, if it is null.
  null,
  empty_map,
  omitted_if_default,  ///< No key for an empty list or text either, nor for false or a first name.
};

/// A struct's last field, if it is a Value of this name, holds all the keys that no other field
/// has. So those of a later version, or of a user's script, are kept.
inline constexpr std::string_view other_keys_name = "other_keys";

/// The answer of a request that has none.
struct Nothing {};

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
concept HasRequiredKeys = !Type::required_keys.empty();
template <class Type>
concept WritesNulls = Type::writes_nulls;
template <class Type>
concept VariantField = requires {
  std::variant_size<Type>::value;
};

template <class Type>
Value to_value(const Type& from);
/// Throws std::invalid_argument for a value of another shape.
template <class Type>
Type from_value(const Value& from);

/// The members of `map` that are none of the record's own.
template <class Record>
Value::Map other_keys_of(const Record& record, const Value& map) {
  Value::Map others = map.map();
  Record::fields(record, [&](std::string_view key, const auto&... /*rest*/) {
    if (key != other_keys_name)
      std::erase_if(others, [&](const auto& member) { return member.first == key; });
  });
  return others;
}

template <class Record>
Value record_to_value(const Record& record) {
  size_t count = 0;
  Record::fields(record, [&](const auto&... /*field*/) { ++count; });
  Value::Map map;
  map.reserve(count);
  Record::fields(record,
                 [&]<class Field>(std::string_view key, const Field& field, Unset unset = {}) {
                   if constexpr (std::same_as<Field, Value>) {
                     if (key == other_keys_name) {
                       for (auto& member : other_keys_of(record, field))
                         map.push_back(std::move(member));
                       return;
                     }
                   }
                   Value value = to_value(field);
                   if (unset == Unset::omitted_if_default && value == to_value(Field{})) return;
                   if (unset == Unset::empty_map && value.is_null()) value = Value::Map{};
                   if (WritesNulls<Record> || unset == Unset::null || !value.is_null())
                     map.emplace_back(key, std::move(value));
                 });
  return map;
}

template <class Record>
Record record_from_value(const Value& from) {
  if constexpr (HasRequiredKeys<Record>) {
    for (const std::string_view key : Record::required_keys) {
      if (!from.has(key)) throw std::invalid_argument("it has no \"" + std::string(key) + "\"");
    }
  }
  Record record{};
  Record::fields(
      record, [&]<class Field>(std::string_view key, Field& field, Unset /*unset*/ = {}) {
        if constexpr (std::same_as<Field, Value>) {
          field = key == other_keys_name ? Value(other_keys_of(record, from)) : from[key];
        } else if (const Value& value = from[key]; !value.is_null()) {
          try {
            field = from_value<Field>(value);
          } catch (const std::invalid_argument& fault) {
            throw std::invalid_argument(std::string(key) + ": " + fault.what());
          }
        }
      });
  return record;
}

template <class Variant, size_t Index = 0>
Variant variant_from_value(uint64_t index, const Value& from) {
  if constexpr (Index == std::variant_size_v<Variant>) {
    throw std::invalid_argument("unknown kind " + std::to_string(index));
  } else {
    if (index != Index) return variant_from_value<Variant, Index + 1>(index, from);
    return from_value<std::variant_alternative_t<Index, Variant>>(from);
  }
}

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
  } else if constexpr (VariantField<Type>) {
    Value::List pair{from.index()};
    pair.push_back(std::visit([](const auto& held) { return to_value(held); }, from));
    return pair;
  } else if constexpr (std::is_empty_v<Type>) {
    return {};
  } else {
    return record_to_value(from);
  }
}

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
  } else if constexpr (std::signed_integral<Type>) {
    return static_cast<Type>(from.integer());
  } else if constexpr (VariantField<Type>) {
    if (from.list().size() != 2) throw std::invalid_argument("expected a kind and its value");
    return variant_from_value<Type>(from.list()[0].count(), from.list()[1]);
  } else if constexpr (std::is_empty_v<Type>) {
    return {};
  } else {
    return record_from_value<Type>(from);
  }
}

}  // namespace assay::host
