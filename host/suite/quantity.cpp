#include "host/suite/quantity.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include <assay/error.hpp>
#include <assay/text.hpp>

#include "common/words.hpp"
#include "host/suite/yaml_lint.hpp"

namespace assay::host {
namespace {

struct Unit {
  std::string_view name;
  int64_t factor;
};

constexpr int64_t kibi = 1024;
constexpr std::array count_units{Unit{"", 1}, Unit{"Ki", kibi}, Unit{"Mi", kibi << 10},
                                 Unit{"Gi", kibi << 20}, Unit{"Ti", kibi << 30}};
constexpr std::array byte_units{Unit{"B", 1},
                                Unit{"KiB", kibi},
                                Unit{"MiB", kibi << 10},
                                Unit{"GiB", kibi << 20},
                                Unit{"TiB", kibi << 30},
                                Unit{"kB", 1'000},
                                Unit{"MB", 1'000'000},
                                Unit{"GB", 1'000'000'000},
                                Unit{"TB", 1'000'000'000'000}};
constexpr std::array time_units{Unit{"h", 3'600'000'000'000},
                                Unit{"min", 60'000'000'000},
                                Unit{"s", 1'000'000'000},
                                Unit{"ms", 1'000'000},
                                Unit{"us", 1'000},
                                Unit{"\u00b5s", 1'000},
                                Unit{"\u03bcs", 1'000},
                                Unit{"ns", 1}};

template <size_t Count>
std::optional<int64_t> factor_of(const std::array<Unit, Count>& units, std::string_view name) {
  for (const Unit& unit : units) {
    if (unit.name == name) return unit.factor;
  }
  return std::nullopt;
}

[[noreturn]] void refuse(std::string_view text, const std::string& fault) {
  throw Invalid(in_quotes(text) + " " + fault + note_on_invisible_space(text));
}

/// A decimal number, and whatever follows it.
struct Quantity {
  std::string number;  ///< Without underscores or a plus sign.
  std::string_view unit;
  double value = 0;
};

void refuse_ambiguous(std::string_view text, const Quantity& quantity) {
  if (quantity.unit.starts_with(',')) {
    refuse(text, "is ambiguous; write 1024 or 1_024 for thousands, 1.5 for decimals, or [1, 24]");
  }
  const std::string_view digits =
      std::string_view(quantity.number).substr(quantity.number.starts_with('-') ? 1 : 0);
  if (digits.size() > 1 && digits[0] == '0' && is_digit(digits[1])) {
    refuse(text,
           "is ambiguous: it may be octal, or the end of a number with a comma such as 1,024; "
           "write it without leading zeros, and thousands as 1_024");
  }
}

Quantity split_quantity(std::string_view text) {
  std::string_view rest = trim(text);
  if (rest.starts_with('+')) rest.remove_prefix(1);
  Quantity quantity;
  size_t at = 0;
  for (; at < rest.size(); ++at) {
    const char letter = rest[at];
    const char before = at > 0 ? rest[at - 1] : 'e';
    const char after = at + 1 < rest.size() ? rest[at + 1] : ' ';
    if (letter == '_' && is_digit(before) && is_digit(after)) continue;
    const bool sign = (letter == '-' || letter == '+') && (before == 'e' || before == 'E');
    const bool exponent = (letter == 'e' || letter == 'E') && at > 0;
    if (!is_digit(letter) && letter != '.' && !sign && !exponent) break;
    quantity.number += letter;
  }
  quantity.unit = trim(rest.substr(at));

  const char* end = quantity.number.data() + quantity.number.size();
  const auto [stop, fault] = std::from_chars(quantity.number.data(), end, quantity.value);
  if (fault == std::errc::result_out_of_range) refuse(text, "is too large or too small to hold");
  if (fault != std::errc() || stop != end) refuse(text, "is not a number");
  refuse_ambiguous(text, quantity);
  return quantity;
}

int64_t unit_factor(std::string_view text, const Quantity& quantity, Counting counting) {
  if (const auto factor = factor_of(count_units, quantity.unit)) return *factor;
  if (const auto factor = factor_of(byte_units, quantity.unit)) {
    if (counting == Counting::bytes) return *factor;
    refuse(text, "is in bytes, but this is not; write a number such as 4096, 1e6 or 1Mi");
  }
  constexpr std::string_view prefixes = "kmgt";
  const std::string unit = lower(quantity.unit);
  const size_t prefix = prefixes.find(unit.front());
  if (prefix == std::string_view::npos || unit.size() > 3) {
    refuse(text, "is not a number; write it as 4096, 1e6, 2^20 or 1Mi");
  }
  const std::string binary = quantity.number + std::string(count_units[prefix + 1].name);
  const std::string decimal = quantity.number + "e" + std::to_string(3 * (prefix + 1));
  refuse(text, "is ambiguous; write " + binary + " for powers of 1024, or " + decimal +
                   " for powers of 1000");
}

/// Works on the digits, as a double would round what is past 2^53.
int64_t exact_product(std::string_view text, std::string_view number, int64_t factor) {
  const size_t exponent_at = std::min(number.find_first_of("eE"), number.size());
  int64_t exponent = 0;
  if (exponent_at < number.size()) {
    const size_t first = exponent_at + (number[exponent_at + 1] == '+' ? 2 : 1);
    std::from_chars(number.data() + first, number.data() + number.size(), exponent);
  }
  std::string digits(number.substr(0, exponent_at));
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<int64_t>(digits.size() - point);
  }
  if (digits.find_first_of("123456789") == std::string::npos) return 0;
  for (; digits.back() == '0'; ++exponent) digits.pop_back();

  int64_t value = 0;
  bool fits =
      std::from_chars(digits.data(), digits.data() + digits.size(), value).ec == std::errc();
  fits = fits && !__builtin_mul_overflow(value, factor, &value);
  for (; fits && exponent > 0; --exponent) fits = !__builtin_mul_overflow(value, 10, &value);
  if (!fits) refuse(text, "is too large; the limit is 2^63 - 1");
  for (; exponent < 0; ++exponent, value /= 10) {
    if (value % 10 != 0) refuse(text, "is not a whole number");
  }
  return value;
}

}  // namespace

int64_t integer_power(int64_t base, int64_t exponent) {
  if (exponent < 0) throw Invalid("a negative power is not a whole number");
  if (exponent > 64) exponent = 64 + exponent % 2;  // Only 0, 1 and -1 get this far.
  int64_t power = 1;
  for (; exponent > 0; --exponent) {
    if (__builtin_mul_overflow(power, base, &power)) {
      throw Invalid("the power is too large; the limit is 2^63 - 1");
    }
  }
  return power;
}

int64_t parse_integer(std::string_view text, Counting counting) {
  if (const size_t caret = text.find('^'); caret != std::string_view::npos) {
    if (caret != text.rfind('^') || trim(text).starts_with('-')) refuse(text, "is not a number");
    return integer_power(parse_integer(text.substr(0, caret)),
                         parse_integer(text.substr(caret + 1)));
  }
  const Quantity quantity = split_quantity(text);
  if (quantity.unit.empty() && quantity.value != 0 && std::abs(quantity.value) < 1000 &&
      quantity.number.ends_with(".000"))
    refuse(text, "is ambiguous; write thousands as 1_000, and a whole number without a point");
  return exact_product(text, quantity.number, unit_factor(text, quantity, counting));
}

double parse_real(std::string_view text, Counting counting) {
  if (text.find('^') != std::string_view::npos) return static_cast<double>(parse_integer(text));
  const Quantity quantity = split_quantity(text);
  const double value = quantity.value * static_cast<double>(unit_factor(text, quantity, counting));
  if (!std::isfinite(value)) refuse(text, "is too large to hold");
  return value;
}

double parse_fraction(std::string_view text) {
  const Quantity quantity = split_quantity(text);
  if (quantity.unit == "%") return quantity.value / 100;
  if (!quantity.unit.empty()) refuse(text, "is not a fraction; write it as 0.05 or 5%");
  return quantity.value;
}

double parse_share(std::string_view text) {
  const double share = parse_fraction(text);
  if (share > 0 && share < 1) return share;
  throw Invalid("it must be above 0 and below 1, as 0.05 or 5% is, not " + std::string(text));
}

Duration parse_time(std::string_view text) {
  const Quantity quantity = split_quantity(text);
  if (quantity.value < 0) refuse(text, "is negative; a time is 0 or more");
  if (quantity.unit.empty()) {
    if (quantity.value == 0) return {};
    refuse(text, "has no unit; write " + quantity.number + "s or " + quantity.number + "ms");
  }
  const auto factor = factor_of(time_units, quantity.unit);
  if (!factor) refuse(text, "is not a time; the units are ns, us, ms, s, min and h");
  const double time_ns = std::round(quantity.value * static_cast<double>(*factor));
  if (time_ns > 1e18) refuse(text, "is too long; the limit is 30 years");
  return from_ns(time_ns);
}

Duration parse_time_limit(std::string_view text) {
  const Duration time = parse_time(text);
  if (time.count() == 0) throw Invalid("it must be more than 0");
  return time;
}

bool parse_flag(std::string_view text) {
  const std::string word = lower(trim(text));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  refuse(text, "is neither true nor false");
}

std::string exact_time_text(Duration time) {
  if (time.count() == 0) return "0";
  const Unit& unit = *std::find_if(time_units.begin(), time_units.end(), [&](const Unit& each) {
    return time.count() % each.factor == 0;
  });
  return std::to_string(time.count() / unit.factor) + std::string(unit.name);
}

std::string spell(const Value& value) {
  switch (value.type()) {
    case ASSAY_VALUE_BOOL: return value.flag() ? "true" : "false";
    case ASSAY_VALUE_SIGNED: return std::to_string(value.integer());
    case ASSAY_VALUE_UNSIGNED: return std::to_string(value.count());
    case ASSAY_VALUE_REAL: return number_text(value.real());
    case ASSAY_VALUE_TEXT: return value.text();
    default: return "-";
  }
}

}  // namespace assay::host
