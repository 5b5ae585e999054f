#include "host/analysis/expectations.hpp"

#include <cstdint>

#include <assay/text.hpp>

#include "common/rates.hpp"
#include "common/text.hpp"
#include "host/results/readings.hpp"

namespace assay::host {
namespace {

/// As the reports' tables show it.
std::string with_unit(double value, const std::string& metric) {
  if (metric == "time" || metric.ends_with("_ns")) return time_text(value);
  if (metric == "efficiency") return short_number_text(100 * value) + "%";
  if (metric.ends_with("_bytes") && value >= 0 && value < 0x1p63)
    return bytes_text(static_cast<uint64_t>(value));
  return metric_text(value, metric);
}

std::optional<std::string> miss(const Expectation& expected, const Value& found) {
  const std::string& metric = expected.metric;
  if (!found.is_number()) return "it has no " + metric + " to compare with `expect`";
  const bool is_low = expected.min && found.real() < *expected.min;
  if (!is_low && !(expected.max && found.real() > *expected.max)) return std::nullopt;

  const double limit = is_low ? *expected.min : *expected.max;
  const bool look_alike = with_unit(found.real(), metric) == with_unit(limit, metric);
  const auto as_text = [&](double value) {
    return look_alike ? number_text(value) : with_unit(value, metric);
  };
  return metric + " is " + as_text(found.real()) + ", and at " + (is_low ? "least " : "most ") +
         as_text(limit) + " is expected";
}

}  // namespace

void judge_expectations(Result& result) {
  if (!result.time) return;
  Words misses;
  const auto hold = [&](const Expectation& expected, const Value& found) {
    if (auto text = miss(expected, found)) misses.push_back(std::move(*text));
  };
  for (const Expectation& expected : result.about.expect) {
    if (expected.metric.starts_with("speedup") && result.about.baseline == result.about.id)
      continue;
    if (expected.metric == "efficiency" && !expected.max && expected.min <= 1 && result.roofline &&
        result.roofline->above_ceiling)
      continue;
    const Value& sensed = result.found.sensors[expected.metric];
    // A plugin's reading may have a metric's name, and must not stand in for it.
    if (expected.metric == "time") {
      hold(expected, result.time->median);
    } else if (result.found.metrics.has(expected.metric) ||
               contains(host_metrics(), expected.metric)) {
      hold(expected, result.found.metrics[expected.metric]);
    } else if (sensed.type() == ASSAY_VALUE_MAP) {  // A gauge must keep within its limits.
      const auto gauge = from_value<GaugeSummary>(sensed);
      if (expected.min) hold({expected.metric, expected.min, {}}, gauge.min);
      if (expected.max) hold({expected.metric, {}, expected.max}, gauge.max);
    } else {
      hold(expected, sensed);
    }
  }
  if (misses.empty()) return;
  result.found.status = Status::missed;
  result.found.message = join(misses, "; ");
}

}  // namespace assay::host
