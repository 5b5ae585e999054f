#include "number_format.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "common/rates.hpp"
#include "common/text.hpp"
#include "common/words.hpp"

namespace assay::reporting {
namespace {

constexpr double slack = 1e-9;  // Keeps 1.05, which a double cannot hold, from rounding up.

/// Thousandths near 1, where verdicts are made, and three or four digits far from it.
template <class Rounding>
std::string ratio_digits(double ratio, Rounding round) {
  int decimals = ratio < 10 ? 3 : ratio < 100 ? 1 : 0;
  for (double scaled = ratio; scaled > 0 && scaled < 0.01 && decimals < 9; scaled *= 10) ++decimals;
  const double scale = std::pow(10.0, decimals);
  const double rounded = std::max(0.0, round(ratio * scale) / scale);
  return ratio < 1e6 ? fmt::format("{:.{}f}", rounded, decimals) : fmt::format("{:.1e}", rounded);
}

}  // namespace

bool is_finite(const Value& value) { return value.is_number() && std::isfinite(value.real()); }

std::string format_time(const Value& time_ns, bool unicode) {
  if (!is_finite(time_ns)) return "";
  std::string text = time_text(time_ns.real());
  if (unicode && text.ends_with("us")) text.replace(text.size() - 2, 1, "\u00b5");
  return text;
}

std::string format_rate(const Value& billions, const std::string& unit) {
  return is_finite(billions) ? rate_text(billions.real(), unit) : "";
}

std::string format_metric(const Value& rate, const Value& metric) {
  if (!is_finite(rate)) return "";
  return metric_text(rate.real(), metric.is_text() ? metric.text() : "");
}

std::string format_percent(const Value& fraction) {
  if (!is_finite(fraction)) return "";
  const std::string digits = number_text(std::round(fraction.real() * 1000) / 10);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0%" : "%");
}

std::string format_setting(const Value& fraction) {
  return is_finite(fraction) ? number_text(std::round(fraction.real() * 1e8) / 1e6) + "%" : "";
}

std::string format_counts(const std::map<std::string, size_t>& counts) {
  Words parts;
  for (const auto& [word, count] : counts) parts.push_back(fmt::format("{} {}", count, word));
  return join(parts);
}

std::string format_margin(double value, const Value& low, const Value& high, bool unicode) {
  if (!low.is_number() || !high.is_number()) return "";
  const double percent = 100 * std::max(value - low.real(), high.real() - value) / value;
  if (std::isnan(percent)) return "";
  const std::string sign = unicode ? "\u00b1" : "+-";
  if (std::abs(percent) > 999) return sign + "999%+";
  const auto tenths = static_cast<int>(std::ceil(percent * 10 - slack));
  if (tenths > 99) return fmt::format("{}{}%", sign, (tenths + 9) / 10);
  return fmt::format("{}{}.{}%", sign, tenths / 10, tenths % 10);
}

std::string format_ratio(const Value& ratio, bool unicode) {
  if (!is_finite(ratio)) return "";
  return ratio_digits(ratio.real(), [](double x) { return std::round(x); }) + times_sign(unicode);
}

std::string format_range(const Value& low, const Value& high) {
  if (!is_finite(low) || !is_finite(high)) return "";
  return ratio_digits(low.real(), [](double x) { return std::floor(x + slack); }) + " to " +
         ratio_digits(high.real(), [](double x) { return std::ceil(x - slack); });
}

}  // namespace assay::reporting
