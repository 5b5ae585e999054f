#pragma once

#include <chrono>
#include <string>

namespace assay::host {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::nanoseconds;

inline double to_ns(Duration duration) { return static_cast<double>(duration.count()); }
inline Duration from_ns(double time_ns) { return Duration(static_cast<int64_t>(time_ns)); }

/// Such as "2026-01-31T02:00:00Z".
std::string utc_now();

/// What one reading of Clock costs, or its step if that is larger.
Duration clock_resolution();

}  // namespace assay::host
