#include "host/analysis/expectations.hpp"

#include <assay/text.hpp>

#include "common/text.hpp"

namespace assay::host {
namespace {

std::optional<std::string> miss(const Expectation& expected, const Value& found) {
  const std::string& metric = expected.metric;
  if (!found.is_number()) return "it has no " + metric + " to hold to what is expected";
  const bool is_low = expected.min && found.real() < *expected.min;
  if (!is_low && !(expected.max && found.real() > *expected.max)) return std::nullopt;

  const double limit = is_low ? *expected.min : *expected.max;
  auto* as_text = metric == "time" || metric.ends_with("_ns") ? time_text : short_number_text;
  if (as_text(found.real()) == as_text(limit)) as_text = number_text;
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
    if (expected.metric == "efficiency" && !expected.max && expected.min <= 1 &&
        result.roofline["above_ceiling"] == true)
      continue;
    const Value& sensed = result.found.sensors[expected.metric];
    if (sensed.type() == ASSAY_VALUE_MAP) {  // A gauge must keep within its limits throughout.
      if (expected.min) hold({expected.metric, expected.min, {}}, sensed["min"]);
      if (expected.max) hold({expected.metric, {}, expected.max}, sensed["max"]);
    } else {
      hold(expected, expected.metric == "time"
                         ? result.time->median
                         : result.found.metrics[expected.metric].otherwise(sensed));
    }
  }
  if (misses.empty()) return;
  result.found.status = Status::missed;
  result.found.message = join(misses, "; ");
}

}  // namespace assay::host
