// Numbers with their units. Each is empty if its value is not a number.
#pragma once

#include <string>

#include <assay/value.hpp>

namespace assay::wording {

/// Whether it is a number, and neither NaN nor infinite.
bool is_finite(const Value& value);

std::string time_figure(const Value& time_ns, bool unicode);

/// Such as "81.9 GFLOP/s", from 81.9 and "FLOP/s".
std::string rate_figure(const Value& billions, const std::string& unit);

/// Such as "+-0.8%": by the interval's further end, so that it is never narrower than the truth.
std::string margin_figure(double value, const Value& low, const Value& high, bool unicode);

/// Such as "1.052x".
std::string ratio_figure(const Value& ratio, bool unicode);

/// Such as "1.004 to 1.093", rounded outwards.
std::string range_figure(const Value& low, const Value& high);

inline const char* times_sign(bool unicode) { return unicode ? "\u00d7" : "x"; }

}  // namespace assay::wording
