// A workload's schema, from the defaults that a suite writes. A default's spelling sets its type.
#pragma once

#include <deque>

#include <assay/schema.hpp>

#include "native_code/arguments.hpp"
#include "reading.hpp"

namespace assay::own {

class Parameters {
 public:
  explicit Parameters(const Definition& params) {
    for (const Definition& member : params.members()) {
      require_name(member, {"device", "true", "false"});
      Value value;
      member.attempt([&] { value = add(member.key(), std::string(trim(member.text("1")))); });
      defaults_.set(member.key(), value);
      unknown_.set(member.key(), {});
    }
  }
  Parameters(const Parameters&) = delete;
  Parameters& operator=(const Parameters&) = delete;

  /// They borrow this object's text.
  const std::vector<Field>& fields() const { return fields_; }
  /// Each name, with no value.
  const Value& unknown() const { return unknown_; }

 private:
  /// Returns the default's value, or null if that rests on a device.
  Value add(const std::string& key, const std::string& text) {
    const char* name = keep(key);
    const std::string word = lower(text);
    if (word == "true" || word == "false") {
      fields_.push_back(bool_field(name, "a switch").fallback(keep(word)));
      return word == "true";
    }
    if (contains(type_names(), word)) {
      add_type(name, word);
      return word;
    }
    const auto number = plain_number(text);
    if (number && is_spelt_as_real(text, *number)) {
      fields_.push_back(real_field(name, "a real number").fallback(keep(text)));
      return *number;
    }

    Value value = number ? number_from(text, {}) : value_of(text);
    if (value.is_text()) {
      add_type(name, text);
    } else if (value.type() == ASSAY_VALUE_REAL) {
      throw Invalid("a real parameter's default must be a number; write it out");
    } else {
      fields_.push_back(integer_field(name, "a whole number").always_in_id().fallback(keep(text)));
    }
    return value;
  }

  /// 1e6 and 1.5Ki are whole; 1.0, 100% and 1e30 are not meant to be.
  static bool is_spelt_as_real(const std::string& text, double number) {
    const bool is_decimal = text.find('.') != std::string::npos && !text.ends_with('i');
    return is_decimal || text.ends_with('%') || number != std::trunc(number) ||
           std::abs(number) >= 0x1p63;
  }

  Value value_of(const std::string& text) const {
    const Words earlier = keys_of(defaults_);
    if (!text.empty() && !native::is_digit(text[0]) &&
        std::ranges::all_of(text, native::is_in_word) && !contains(earlier, text)) {
      Words known = type_names();
      known.insert(known.end(), earlier.begin(), earlier.end());
      throw Invalid(unknown_name("type or earlier parameter", text, known));
    }
    native::Vocabulary(Value::Map{{"params", Value::list_of(earlier)}, {"knobs", Value::List{}}})
        .check(text);
    return text.find("device.") == std::string::npos ? evaluate(text, defaults_) : Value();
  }

  void add_type(const char* name, const std::string& fallback) {
    fields_.push_back(choice_field(name, "a type",
                                   {"f32", "f64", "f16", "bf16", "i32", "i64", "u8", "u32", "u64"})
                          .fallback(keep(fallback)));
  }

  const char* keep(const std::string& text) { return texts_.emplace_back(text).c_str(); }

  std::deque<std::string> texts_;
  std::vector<Field> fields_;
  Value defaults_ = Value::Map{};
  Value unknown_ = Value::Map{};
};

}  // namespace assay::own
