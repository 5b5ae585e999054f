#include "arguments.hpp"

#include <bit>
#include <cmath>
#include <optional>

#include <fmt/core.h>

#include <assay/floating.hpp>

#include "c_text.hpp"

namespace assay::native {
namespace {

bool is_real(assay_dtype dtype) { return precision_of(dtype).roundoff != 0; }

std::optional<double> number_in(const std::string& text) {
  try {
    return read_number(text);
  } catch (const Invalid&) {
    return std::nullopt;
  }
}

/// Each word of an expression that is neither a number nor a function, with its dots.
Words names_in(std::string_view expression) {
  Words names;
  while (!expression.empty()) {
    size_t end = 0;
    while (end < expression.size() && (is_in_word(expression[end]) || expression[end] == '.'))
      ++end;
    if (end > 0 && !is_digit(expression[0])) add_once(names, expression.substr(0, end));
    expression.remove_prefix(std::max<size_t>(end, 1));
  }
  return names;
}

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
      throw Invalid(fmt::format("{} is no {}; pass it as f32 or f64", real, dtype_name(dtype)));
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
  if (value.is_null()) throw Invalid("it rests on a value that is not known here");
  if (value.is_text()) value = read_number(value.text());
  return is_real(dtype) ? real_bits(dtype, value.real()) : integer_bits(dtype, value);
}

void check_scalar(const Arg& scalar, const Vocabulary& vocabulary) {
  Value known;
  if (const auto number = is_real(scalar.dtype) ? number_in(scalar.text) : std::nullopt) {
    known = *number;
  } else if (is_real(scalar.dtype) && scalar.text.find('/') != std::string::npos) {
    throw Invalid("expressions divide in whole numbers, so " + in_quotes(scalar.written) +
                  " would be rounded; pass the parts, and divide in your code");
  } else {
    known = vocabulary.check(scalar.text);
  }
  if (!known.is_null()) bits_of(scalar.dtype, known);
}

}  // namespace

Vocabulary::Vocabulary(const Value& scope)
    : knows_names_(scope.has("params") && scope.has("knobs")), knows_facts_(scope.has("facts")) {
  Value facts = Value::Map{};
  for (const Value& fact : scope["facts"].list()) facts.set(fact.text(), {});
  names_.set("device", facts);
  for (const char* kind : {"params", "knobs"}) {
    for (const Value& name : scope[kind].list()) names_.set(name.text(), {});
  }
}

Value Vocabulary::check(const std::string& expression) const {
  constexpr std::string_view of_device = "device.";
  Value names = names_;
  for (const std::string& name : names_in(expression)) {
    if (name.starts_with(of_device) && !knows_facts_) {
      Value facts = names["device"];
      facts.set(name.substr(of_device.size()), {});
      names.set("device", facts);
    } else if (name != "device" && !knows_names_) {
      names.set(name, {});
    }
  }
  return evaluate(expression, names);
}

Arg read_arg(const Definition& item, const Vocabulary& vocabulary) {
  Arg arg;
  arg.written = trim(item.text());
  const size_t colon = arg.written.find(':');
  if (colon == std::string::npos) {
    arg.is_optional = arg.written.ends_with('?');
    arg.text = arg.written.substr(0, arg.written.size() - (arg.is_optional ? 1 : 0));
    if (arg.text.empty() || is_digit(arg.text[0]) || first_word(arg.text) != arg.text) {
      item.refuse("expected a tensor's name, or a scalar in quotes as in \"i32:n\"");
      arg.text.clear();
    }
    return arg;
  }

  arg.text = trim(arg.written.substr(colon + 1));
  arg.dtype = ASSAY_I64;  // So that a fault of its type does not make it a tensor.
  item.attempt([&] {
    const std::string type = lower(trim(arg.written.substr(0, colon)));
    Words types;
    for (const auto& known : dtype_names) types.emplace_back(known.first);
    if (!contains(types, type)) throw Invalid(unknown_name("scalar type", type, types));
    arg.dtype = dtype_named(type);
    check_scalar(arg, vocabulary);
  });
  return arg;
}

uint64_t scalar_bits(const Arg& scalar, const Value& names) {
  static_assert(std::endian::native == std::endian::little);
  try {
    const auto number = is_real(scalar.dtype) ? number_in(scalar.text) : std::nullopt;
    return bits_of(scalar.dtype, number ? Value(*number) : evaluate(scalar.text, names));
  } catch (const Invalid& fault) {
    throw Invalid("the argument " + in_quotes(scalar.written) + ": " + fault.what());
  }
}

}  // namespace assay::native
