// An owning tree of typed values, and the way between it and assay_value.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <assay/base.h>

// Marks the larger functions of the C++ layer. In your plugin they are ordinary inline functions.
// assay's own build compiles them once, into a library, and not again for each of its plugins:
// gnu_inline has GCC leave a function's code to that library, and O0 keeps it from being inlined.
#if defined(ASSAY_BUILDS_SDK_LIBRARY)
#define ASSAY_OUT_OF_LINE __attribute__((used)) inline
#elif defined(ASSAY_LINKS_SDK_LIBRARY) && !defined(__clang__)
#define ASSAY_OUT_OF_LINE __attribute__((gnu_inline, optimize("O0"))) inline
#else
#define ASSAY_OUT_OF_LINE inline
#endif

namespace assay {

/// The other side's struct at this side's size: the fields that it is too old to have are zero.
template <class Struct>
Struct whole(const Struct* theirs) {
  Struct ours{};
  std::memcpy(&ours, theirs, theirs->size < sizeof ours ? theirs->size : sizeof ours);
  ours.size = sizeof ours;
  return ours;
}

/// The elements of one of the ABI's lists.
template <class Element>
std::vector<const Element*> listed(const Element* const* list) {
  std::vector<const Element*> elements;
  for (; list != nullptr && *list != nullptr; ++list) elements.push_back(*list);
  return elements;
}

/// Null, a boolean, a number, text, a list, or a map that keeps its order. Reading one as what it
/// is not throws std::invalid_argument, except that null reads as an empty list or map.
class Value {
 public:
  using List = std::vector<Value>;
  using Map = std::vector<std::pair<std::string, Value>>;

  Value() = default;
  // NOLINTBEGIN(modernize-use-equals-default): the compiler emits no defaulted function unasked.
  ASSAY_OUT_OF_LINE Value(const Value& other) : data_(other.data_) {}
  ASSAY_OUT_OF_LINE Value(Value&& other) noexcept : data_(std::move(other.data_)) {}
  ASSAY_OUT_OF_LINE Value& operator=(const Value& other) { return *this = Value(other); }
  ASSAY_OUT_OF_LINE Value& operator=(Value&& other) noexcept {
    data_ = std::move(other.data_);
    return *this;
  }
  ASSAY_OUT_OF_LINE ~Value() {}
  // NOLINTEND(modernize-use-equals-default)

  Value(std::same_as<bool> auto flag) : data_(flag) {}
  Value(double real) : data_(real) {}
  ASSAY_OUT_OF_LINE Value(const char* text) : data_(std::string(text)) {}
  Value(std::string text) : data_(std::move(text)) {}
  Value(std::string_view text) : data_(std::string(text)) {}
  Value(List list) : data_(std::move(list)) {}
  Value(Map map) : data_(std::move(map)) {}
  /// Only what int64_t cannot hold is kept unsigned, so equal integers are equal values.
  template <std::integral Integer>
  requires(!std::same_as<Integer, bool>) Value(Integer integer) {
    if (std::in_range<int64_t>(integer)) {
      data_ = static_cast<int64_t>(integer);
    } else {
      data_ = static_cast<uint64_t>(integer);
    }
  }

  template <class Range>
  static Value list_of(const Range& range) {
    return List(range.begin(), range.end());
  }

  /// One of ASSAY_VALUE_NULL to ASSAY_VALUE_MAP.
  uint64_t type() const { return data_.index(); }
  bool is_null() const { return type() == ASSAY_VALUE_NULL; }
  bool is_integer() const { return type() == ASSAY_VALUE_SIGNED || type() == ASSAY_VALUE_UNSIGNED; }
  bool is_number() const { return is_integer() || type() == ASSAY_VALUE_REAL; }
  bool is_text() const { return type() == ASSAY_VALUE_TEXT; }

  ASSAY_OUT_OF_LINE bool flag() const { return as<bool>("true or false"); }
  ASSAY_OUT_OF_LINE int64_t integer() const { return as<int64_t>("an integer"); }
  ASSAY_OUT_OF_LINE uint64_t count() const {
    if (const auto* large = std::get_if<uint64_t>(&data_)) return *large;
    if (integer() < 0) throw std::invalid_argument("expected an integer of 0 or more");
    return static_cast<uint64_t>(integer());
  }
  /// Any number.
  ASSAY_OUT_OF_LINE double real() const {
    if (type() == ASSAY_VALUE_SIGNED) return static_cast<double>(integer());
    if (type() == ASSAY_VALUE_UNSIGNED) return static_cast<double>(count());
    return as<double>("a number");
  }
  ASSAY_OUT_OF_LINE const std::string& text() const { return as<std::string>("text"); }
  ASSAY_OUT_OF_LINE const List& list() const {
    return is_null() ? empty<List>() : as<List>("a list");
  }
  ASSAY_OUT_OF_LINE const Map& map() const { return is_null() ? empty<Map>() : as<Map>("a map"); }

  /// A map's member, or null if it has none of that name.
  ASSAY_OUT_OF_LINE const Value& operator[](std::string_view key) const {
    for (const auto& member : map()) {
      if (member.first == key) return member.second;
    }
    return empty<Value>();
  }
  bool has(std::string_view key) const { return !(*this)[key].is_null(); }
  /// This, unless it is null.
  Value otherwise(const Value& fallback) const { return is_null() ? fallback : *this; }

  /// Replaces or appends a map's member. Null becomes a map.
  ASSAY_OUT_OF_LINE void set(std::string_view key, Value value) {
    if (is_null()) data_ = Map{};
    Map& members = std::get<Map>(data_);
    for (auto& member : members) {
      if (member.first == key) {
        member.second = std::move(value);
        return;
      }
    }
    members.emplace_back(key, std::move(value));
  }

  ASSAY_OUT_OF_LINE bool operator==(const Value& other) const { return data_ == other.data_; }

 private:
  template <class Type>
  const Type& as(const char* wanted) const {
    if (const auto* held = std::get_if<Type>(&data_)) return *held;
    throw std::invalid_argument(std::string("expected ") + wanted);
  }
  template <class Type>
  static const Type& empty() {
    static const Type nothing;
    return nothing;
  }

  std::variant<std::monostate, bool, int64_t, uint64_t, double, std::string, List, Map> data_;
};

ASSAY_OUT_OF_LINE std::vector<std::string> keys_of(const Value& map) {
  std::vector<std::string> keys;
  for (const auto& member : map.map()) keys.push_back(member.first);
  return keys;
}

/// Whether a value's size reaches the field that its type names, which would else be read as zero.
inline bool is_complete(const assay_value* value) {
  if (value->size < offsetof(assay_value, key)) return false;
  switch (value->type) {
    case ASSAY_VALUE_BOOL:
    case ASSAY_VALUE_SIGNED:
    case ASSAY_VALUE_UNSIGNED: return value->size > offsetof(assay_value, integer);
    case ASSAY_VALUE_REAL: return value->size > offsetof(assay_value, real);
    case ASSAY_VALUE_TEXT: return value->size > offsetof(assay_value, text);
    case ASSAY_VALUE_LIST:
    case ASSAY_VALUE_MAP: return value->size > offsetof(assay_value, items);
    default: return true;
  }
}

/// A deep copy. NULL, and a type from a later version, are null.
ASSAY_OUT_OF_LINE Value copy_of(const assay_value* theirs) {
  if (theirs == nullptr) return {};
  if (!is_complete(theirs)) {
    throw std::invalid_argument("an assay_value states a size of " + std::to_string(theirs->size) +
                                "; set its first field to its sizeof");
  }
  const assay_value value = theirs->size < sizeof value ? whole(theirs) : *theirs;
  size_t count = 0;
  if ((value.type == ASSAY_VALUE_LIST || value.type == ASSAY_VALUE_MAP) && value.items != nullptr) {
    while (value.items[count] != nullptr) ++count;
  }
  switch (value.type) {
    case ASSAY_VALUE_BOOL: return value.integer != 0;
    case ASSAY_VALUE_SIGNED: return value.integer;
    case ASSAY_VALUE_UNSIGNED: return static_cast<uint64_t>(value.integer);
    case ASSAY_VALUE_REAL: return value.real;
    case ASSAY_VALUE_TEXT: return value.text != nullptr ? value.text : "";
    case ASSAY_VALUE_LIST: {
      Value::List list;
      list.reserve(count);
      for (size_t index = 0; index < count; ++index) list.push_back(copy_of(value.items[index]));
      return list;
    }
    case ASSAY_VALUE_MAP: {
      Value::Map map;
      map.reserve(count);
      for (size_t index = 0; index < count; ++index) {
        const assay_value* item = value.items[index];
        map.emplace_back(item->key != nullptr ? item->key : "", copy_of(item));
      }
      return map;
    }
    default: return {};
  }
}

/// A Value as the ABI sees it. It borrows the Value's text, so the Value must outlive it.
class ValueView {
 public:
  ASSAY_OUT_OF_LINE explicit ValueView(const Value& value) {
    const size_t nodes = count_nodes(value);
    nodes_.reserve(nodes);  // Neither may move as it fills.
    items_.reserve(2 * nodes);
    add(value, nullptr);
  }
  ValueView(const ValueView&) = delete;
  ValueView& operator=(const ValueView&) = delete;

  const assay_value* get() const { return nodes_.data(); }

 private:
  static size_t count_nodes(const Value& value) {
    size_t nodes = 1;
    if (value.type() == ASSAY_VALUE_LIST) {
      for (const Value& item : value.list()) nodes += count_nodes(item);
    } else if (value.type() == ASSAY_VALUE_MAP) {
      for (const auto& member : value.map()) nodes += count_nodes(member.second);
    }
    return nodes;
  }

  const assay_value** new_items(size_t count) {
    items_.resize(items_.size() + count + 1);
    return &items_[items_.size() - count - 1];
  }

  const assay_value* add(const Value& value, const char* key) {
    assay_value& node = nodes_.emplace_back();
    node.size = sizeof node;
    node.type = value.type();
    node.key = key;
    const assay_value** item = nullptr;
    switch (node.type) {
      case ASSAY_VALUE_BOOL: node.integer = value.flag() ? 1 : 0; break;
      case ASSAY_VALUE_SIGNED: node.integer = value.integer(); break;
      case ASSAY_VALUE_UNSIGNED: node.integer = static_cast<int64_t>(value.count()); break;
      case ASSAY_VALUE_REAL: node.real = value.real(); break;
      case ASSAY_VALUE_TEXT: node.text = value.text().c_str(); break;
      case ASSAY_VALUE_LIST:
        node.items = item = new_items(value.list().size());
        for (const Value& element : value.list()) *item++ = add(element, nullptr);
        break;
      case ASSAY_VALUE_MAP:
        node.items = item = new_items(value.map().size());
        for (const auto& member : value.map()) *item++ = add(member.second, member.first.c_str());
        break;
      default: break;
    }
    return &node;
  }

  std::vector<assay_value> nodes_;
  std::vector<const assay_value*> items_;
};

}  // namespace assay
