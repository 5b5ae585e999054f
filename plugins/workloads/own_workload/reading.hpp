// The single values of a definition, which may be expressions over the parameters. Each is null or
// absent if it rests on a parameter that is not known, or if it is a fault.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <assay/dtype.hpp>
#include <assay/host.hpp>

#include "common/definer.hpp"
#include "native_code/c_text.hpp"

namespace assay::own {

inline Words type_names() {
  Words names;
  for (const auto& known : dtype_names) names.emplace_back(known.first);
  return names;
}

/// Its key will stand in expressions and in `args`.
inline void require_name(const Definition& member, const Words& taken) {
  const std::string& name = member.key();
  if (name.empty() || native::is_digit(name[0]) || !std::ranges::all_of(name, native::is_in_word)) {
    member.refuse("a name is letters, digits and _, and does not start with a digit");
  } else if (contains(taken, name)) {
    member.refuse("that name has another meaning here; choose a different one");
  }
}

inline std::optional<double> plain_number(const std::string& text) {
  try {
    return read_number(text);
  } catch (const Invalid&) {
    return std::nullopt;
  }
}

/// An integer wherever it is whole. Throws Invalid.
inline Value number_from(const std::string& text, const Value& params) {
  if (const auto plain = plain_number(text)) {
    if (*plain != std::trunc(*plain) || std::abs(*plain) >= 0x1p63) return *plain;
    return std::abs(*plain) < 0x1p53 ? static_cast<int64_t>(*plain) : evaluate(text, params);
  }
  if (std::ranges::count(text, '(') > std::ranges::count(text, ')')) {
    throw Invalid("a ( is not closed; put the expression in quotes, or YAML splits it at commas");
  }
  if (text.starts_with('-') && params[text.substr(1)].type() == ASSAY_VALUE_REAL) {
    return -params[text.substr(1)].real();
  }
  Value value = evaluate(text, params);
  if (value.is_text()) throw Invalid(in_quotes(text) + " is a type, and a number is expected");
  return value;
}

inline std::optional<int64_t> read_integer(const Definition& node, const Value& params,
                                           int64_t least, const std::string& text) {
  std::optional<int64_t> integer;
  node.attempt([&] {
    const Value value = number_from(text, params);
    if (value.is_null()) return;
    if (!value.is_integer()) throw Invalid(in_quotes(text) + " is not a whole number of 64 bits");
    if (value.integer() < least) {
      throw Invalid(
          fmt::format("{} is {}; it must be at least {}", in_quotes(text), value.integer(), least));
    }
    integer = value.integer();
  });
  return integer;
}

inline std::optional<double> read_real(const Definition& node, const Value& params) {
  std::optional<double> real;
  node.attempt([&] {
    const std::string text = node.text("0");
    if (text.find('/') != std::string::npos) {
      throw Invalid("expressions divide in whole numbers; write a decimal, or name a parameter");
    }
    if (const Value value = number_from(text, params); !value.is_null()) real = value.real();
  });
  return real;
}

/// A type's name, or an expression that gives one. 0 if it is not known.
inline assay_dtype read_type(const Definition& node, const Value& params, const std::string& text) {
  assay_dtype dtype = 0;
  node.attempt([&] {
    const bool is_word = std::ranges::all_of(text, native::is_in_word);
    const Value name = is_word && !contains(keys_of(params), text) ? text : evaluate(text, params);
    if (name.is_null()) return;
    if (!name.is_text()) throw Invalid(in_quotes(text) + " is a number, and a type is expected");
    if (!contains(type_names(), lower(name.text()))) {
      throw Invalid(unknown_name("type", name.text(), type_names()));
    }
    dtype = dtype_named(lower(name.text()));
  });
  return dtype;
}

}  // namespace assay::own
