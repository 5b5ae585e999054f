#include "compact_json.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "common/json.hpp"
#include "reporting/sanitize.hpp"

namespace assay::html {
namespace {

void append_number(std::string& json, auto number) {
  std::array<char, 32> text{};
  json.append(text.data(), std::to_chars(text.begin(), text.end(), number).ptr);
}

/// As an integer and an exponent, which is several times quicker than printing a real.
void append_six_digits(std::string& json, double number) {
  int exponent = 0;
  for (; std::abs(number) >= 1e6; ++exponent) number /= 10;
  for (; std::abs(number) < 1e5 && number != std::trunc(number); --exponent) number *= 10;
  append_number(json, std::lrint(number));
  if (exponent == 0) return;
  json += 'e';
  append_number(json, exponent);
}

/// Lines and tabs stay. Other controls, and bytes that are not UTF-8, show as \xNN.
std::string quoted_text(std::string_view text) {
  return reporting::replaced(json_text(reporting::sanitized_lines(text)), "<", "\\u003c");
}

std::string_view key_of(const Member& member) { return member.key; }
std::string_view key_of(const Value::Map::value_type& member) { return member.first; }

}  // namespace

std::string_view CompactJson::encode(const Value& value) {
  encoded_.clear();
  add(value, Digits::all);
  return encoded_;
}

std::string_view CompactJson::encode(const std::vector<Member>& members) {
  encoded_.clear();
  open_map(members);
  for (const Member& member : members) {
    encoded_ += ',';
    add(*member.value, member.digits);
  }
  return encoded_ += ']';
}

std::string CompactJson::tables() const {
  return "\"texts\": [" + join(texts_json_, ",\n") + "],\n\"shapes\": [" +
         join(shapes_json_, ",\n") + "]";
}

void CompactJson::add(const Value& value, Digits digits) {
  constexpr double first_inexact_integer = 0x1p53;  // In JavaScript.
  if (value.is_text()) {
    add_text(value.text());
  } else if (value.is_integer() && std::abs(value.real()) < first_inexact_integer) {
    append_number(encoded_, value.integer());
  } else if (value.is_integer()) {
    add_text(value.real() < 0 ? std::to_string(value.integer()) : std::to_string(value.count()));
  } else if (value.is_number() && std::isfinite(value.real())) {
    if (digits == Digits::six) return append_six_digits(encoded_, value.real());
    append_number(encoded_, value.real());
  } else if (value.type() == ASSAY_VALUE_LIST) {
    encoded_ += "[0";
    for (const Value& item : value.list()) {
      encoded_ += ',';
      add(item, digits);
    }
    encoded_ += ']';
  } else if (value.type() == ASSAY_VALUE_MAP) {
    open_map(value.map());
    for (const auto& member : value.map()) {
      encoded_ += ',';
      add(member.second, digits);
    }
    encoded_ += ']';
  } else if (value.type() == ASSAY_VALUE_BOOL) {
    encoded_ += value.flag() ? "true" : "false";
  } else {
    encoded_ += "null";
  }
}

void CompactJson::add_text(std::string_view text) {
  auto known = texts_.find(text);
  if (known == texts_.end()) {
    known = texts_.emplace(text, texts_.size()).first;
    texts_json_.push_back(quoted_text(text));
  }
  encoded_ += '"';
  append_number(encoded_, known->second);
  encoded_ += '"';
}

template <class Members>
void CompactJson::open_map(const Members& members) {
  keys_.clear();
  for (const auto& member : members) (keys_ += key_of(member)) += '\0';
  const auto [shape, is_new] = shapes_.try_emplace(keys_, shapes_.size() + 1);
  if (is_new) {
    Words keys;
    for (const auto& member : members) keys.push_back(quoted_text(key_of(member)));
    shapes_json_.push_back("[" + join(keys, ",") + "]");
  }
  encoded_ += '[';
  append_number(encoded_, shape->second);
}

}  // namespace assay::html
