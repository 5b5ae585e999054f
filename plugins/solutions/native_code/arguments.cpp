#include "arguments.hpp"

#include <bit>
#include <cmath>

#include <fmt/core.h>

#include <assay/floating.hpp>
#include <assay/host.hpp>

#include "source_text.hpp"

namespace assay::native {
namespace {

uint64_t real_bits(assay_dtype dtype, double value) {
  const double stored = std::abs(value) <= precision_of(dtype).largest ? rounded(dtype, value) : 0;
  if (stored == 0 && value != 0) {
    throw Invalid(fmt::format("{} does not fit in {}; use a wider type", value, dtype_name(dtype)));
  }
  uint64_t bits = 0;
  encode(dtype, {&value, 1}, &bits);
  return bits;
}

uint64_t integer_bits(assay_dtype dtype, Value value) {
  if (!value.is_integer()) {
    const double real = value.real();
    if (real != std::trunc(real) || std::abs(real) > 0x1p53) {
      throw Invalid(fmt::format("{} is not an integer of type {}; pass it as f32 or f64", real,
                                dtype_name(dtype)));
    }
    value = static_cast<int64_t>(real);
  }
  const bool is_huge = value.type() == ASSAY_VALUE_UNSIGNED;
  const bool fits = with_type(dtype, [&]<class Stored>(Stored) {
    if constexpr (std::is_integral_v<Stored>) {
      return is_huge ? dtype == ASSAY_U64 : std::in_range<Stored>(value.integer());
    }
    return false;
  });
  if (!fits) {
    throw Invalid(fmt::format("{} does not fit in {}; use a type that holds it", literal_of(value),
                              dtype_name(dtype)));
  }
  return is_huge ? value.count() : static_cast<uint64_t>(value.integer());
}

uint64_t bits_of(assay_dtype dtype, Value value) {
  static_assert(std::endian::native == std::endian::little);
  if (value.is_null()) throw Invalid("it uses a name that has no value here");
  if (value.is_text()) value = read_number(value.text());
  return is_floating(dtype) ? real_bits(dtype, value.real()) : integer_bits(dtype, value);
}

/// Null unless it is a real number by itself, which an expression cannot hold.
Value real_literal(const Arg& scalar) {
  const auto number = is_floating(scalar.dtype) ? plain_number(scalar.text) : std::nullopt;
  return number ? Value(*number) : Value();
}

}  // namespace

Value check_expression(const std::string& expression, const Value& scope) {
  Value names = Value::Map{};
  Value facts = Value::Map{};
  for (const Value& fact : scope["facts"].list()) facts.set(fact.text(), {});
  for (const char* kind : {"params", "knobs"}) {
    for (const Value& name : scope[kind].list()) names.set(name.text(), {});
  }
  replace_words(expression, [&](const std::string& word) {
    if (!scope.has("facts")) facts.set(word, {});
    if (is_identifier(word) && !(scope.has("params") && scope.has("knobs"))) names.set(word, {});
    return word;
  });
  names.set("device", facts);
  return evaluate(expression, names);
}

std::optional<double> plain_number(const std::string& text) {
  try {
    return read_number(text);
  } catch (const Invalid&) {
    return std::nullopt;
  }
}

bool is_floating(assay_dtype dtype) { return precision_of(dtype).roundoff != 0; }

Words type_names() {
  Words names;
  for (const auto& [name, dtype] : dtype_names) {
    if (!is_narrow(dtype) || dtype == ASSAY_U8 || dtype == ASSAY_I8) names.emplace_back(name);
  }
  return names;
}

Arg read_arg(const Definition& item, const Value& scope) {
  Arg arg{.written = std::string(trim(item.text()))};
  const size_t colon = arg.written.find(':');
  if (colon == std::string::npos) {
    arg.is_optional = arg.written.ends_with('?');
    arg.text = arg.written.substr(0, arg.written.size() - (arg.is_optional ? 1 : 0));
    if (!is_identifier(arg.text)) {
      item.refuse("expected a tensor's name, or a scalar in quotes as in \"i32:n\"");
      arg.text.clear();
    }
    return arg;
  }

  arg.kind = Arg::Kind::scalar;
  arg.text = trim(arg.written.substr(colon + 1));
  item.attempt([&] {
    const std::string type = lower(trim(arg.written.substr(0, colon)));
    if (!contains(type_names(), type))
      throw Invalid(unknown_name("scalar type", type, type_names()));
    arg.dtype = dtype_named(type);
    if (is_floating(arg.dtype) && arg.text.find('/') != std::string::npos) {
      throw Invalid("expressions divide in whole numbers, so " + in_quotes(arg.written) +
                    " would be rounded; pass the parts, and divide in your code");
    }
    Value known = real_literal(arg);
    if (known.is_null()) known = check_expression(arg.text, scope);
    if (!known.is_null()) bits_of(arg.dtype, known);
  });
  return arg;
}

uint64_t scalar_bits(const Arg& scalar, const Value& names) {
  try {
    const Value literal = real_literal(scalar);
    return bits_of(scalar.dtype, literal.is_null() ? evaluate(scalar.text, names) : literal);
  } catch (const Invalid& fault) {
    throw Invalid("the argument " + in_quotes(scalar.written) + ": " + fault.what());
  }
}

}  // namespace assay::native
