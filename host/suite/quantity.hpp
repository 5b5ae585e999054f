// The one place where text becomes a number. Each function throws Invalid, saying what to write.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <assay/value.hpp>

#include "host/system/clock.hpp"

namespace assay::host {

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

enum class Counting { things, bytes };

/// 4096, 1e6, 1_000_000, 2^20, 1Mi; and for bytes 256MiB or 80GB. Exact up to 2^63.
int64_t parse_integer(std::string_view text, Counting counting = Counting::things);
/// Those, or any finite decimal.
double parse_real(std::string_view text, Counting counting = Counting::things);
/// 0.05 or 5%.
double parse_fraction(std::string_view text);
/// One that is above 0 and below 1.
double parse_share(std::string_view text);
/// 250us, 100ms, 1.5s, 2min, 1h or 0.
Duration parse_time(std::string_view text);
/// One that is more than 0.
Duration parse_time_limit(std::string_view text);
bool parse_flag(std::string_view text);

/// `base` to the power of `exponent`, within 64 bits.
int64_t integer_power(int64_t base, int64_t exponent);

/// A time as parse_time reads it, exactly.
std::string exact_time_text(Duration time);
/// A single value as a suite would write it; "-" for null.
std::string spell(const Value& value);

}  // namespace assay::host
