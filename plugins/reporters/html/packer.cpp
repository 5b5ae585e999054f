#include "packer.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include <assay/text.hpp>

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
void append_quoted(std::string& json, std::string_view text) {
  json += '"';
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\n\t"), text.size());
    for (const char letter : printable(text.substr(0, end))) {
      if (letter == '"' || letter == '\\') json += '\\';
      if (letter == '<') {
        json += "\\u003c";
      } else {
        json += letter;
      }
    }
    if (end == text.size()) break;
    json += text[end] == '\n' ? "\\n" : "\\t";
    text.remove_prefix(end + 1);
  }
  json += '"';
}

void start_item(std::string& list) {
  if (!list.empty()) list += ",\n";
}

std::string_view key_of(const Member& member) { return member.key; }
std::string_view key_of(const Value::Map::value_type& member) { return member.first; }

}  // namespace

std::pair<size_t, bool> Packer::Table::number(std::string_view text) {
  if (const auto known = numbers_.find(text); known != numbers_.end()) {
    return {known->second, false};
  }
  const size_t next = numbers_.size();
  numbers_.emplace(text, next);
  return {next, true};
}

std::string_view Packer::pack(const Value& value) {
  packed_.clear();
  add(value, Digits::all);
  return packed_;
}

std::string_view Packer::pack(const std::vector<Member>& members) {
  packed_.clear();
  open_map(members);
  for (const Member& member : members) {
    packed_ += ',';
    add(*member.value, member.digits);
  }
  return packed_ += ']';
}

std::string Packer::tables() const {
  return "\"texts\": [" + texts_json_ + "],\n\"shapes\": [" + shapes_json_ + "]";
}

void Packer::add(const Value& value, Digits digits) {
  constexpr double first_inexact_integer = 0x1p53;  // In JavaScript.
  if (value.is_text()) {
    add_text(value.text());
  } else if (value.is_integer() && std::abs(value.real()) < first_inexact_integer) {
    append_number(packed_, value.integer());
  } else if (value.is_integer()) {
    add_text(value.real() < 0 ? std::to_string(value.integer()) : std::to_string(value.count()));
  } else if (value.is_number() && std::isfinite(value.real())) {
    if (digits == Digits::six) return append_six_digits(packed_, value.real());
    append_number(packed_, value.real());
  } else if (value.type() == ASSAY_VALUE_LIST) {
    packed_ += "[0";
    for (const Value& item : value.list()) {
      packed_ += ',';
      add(item, digits);
    }
    packed_ += ']';
  } else if (value.type() == ASSAY_VALUE_MAP) {
    open_map(value.map());
    for (const auto& member : value.map()) {
      packed_ += ',';
      add(member.second, digits);
    }
    packed_ += ']';
  } else if (value.type() == ASSAY_VALUE_BOOL) {
    packed_ += value.flag() ? "true" : "false";
  } else {
    packed_ += "null";
  }
}

void Packer::add_text(std::string_view text) {
  const auto [number, is_new] = texts_.number(text);
  if (is_new) {
    start_item(texts_json_);
    append_quoted(texts_json_, text);
  }
  packed_ += '"';
  append_number(packed_, number);
  packed_ += '"';
}

template <class Members>
void Packer::open_map(const Members& members) {
  keys_.clear();
  for (const auto& member : members) (keys_ += key_of(member)) += '\0';
  const auto [number, is_new] = shapes_.number(keys_);
  if (is_new) {
    std::string keys;
    for (const auto& member : members) {
      if (!keys.empty()) keys += ',';
      append_quoted(keys, key_of(member));
    }
    start_item(shapes_json_);
    shapes_json_ += "[" + keys + "]";
  }
  packed_ += '[';
  append_number(packed_, number + 1);
}

}  // namespace assay::html
