// Numbers with their units. Each is empty if its value is not a number.
#pragma once

#include <map>
#include <string>

#include <assay/value.hpp>

namespace assay::reporting {

/// Whether it is a number, and neither NaN nor infinite.
bool is_finite(const Value& value);

std::string format_time(const Value& time_ns, bool unicode);

/// Such as "81.9 GFLOP/s", from 81.9 and "FLOP/s".
std::string format_rate(const Value& billions, const std::string& unit);

/// A rate in the metric `gflops`, `gbps` or `ops_per_s`. One in any other has no unit.
std::string format_metric(const Value& rate, const Value& metric);

/// Such as "1.7%", from 0.017.
std::string format_percent(const Value& fraction);

/// The same for what a user has set, with all of its digits: "5%", "0.25%".
std::string format_setting(const Value& fraction);

/// Such as "12 ok, 1 wrong".
std::string format_counts(const std::map<std::string, size_t>& counts);

/// Such as "+-0.8%": by the interval's further end, so that it is never narrower than the truth.
std::string format_margin(double value, const Value& low, const Value& high, bool unicode);

/// Such as "1.052x".
std::string format_ratio(const Value& ratio, bool unicode);

/// Such as "1.004 to 1.093", rounded outwards.
std::string format_range(const Value& low, const Value& high);

inline const char* times_sign(bool unicode) { return unicode ? "\u00d7" : "x"; }

}  // namespace assay::reporting
