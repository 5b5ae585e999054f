#include "result_text.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "common/rates.hpp"
#include "common/text.hpp"
#include "number_format.hpp"

namespace assay::reporting {
namespace {

std::string metric_note(const std::string& name, const Value& value, bool unicode) {
  std::string words = name.substr(0, name.rfind('_'));
  std::replace(words.begin(), words.end(), '_', ' ');
  if (name.ends_with("_ns")) return words + " " + format_time(value, unicode);
  if (name.ends_with("_bytes") && value.real() >= 0 && value.real() < 1e19)
    return words + " " + bytes_text(static_cast<uint64_t>(value.real()));
  const bool is_whole = value.real() == std::round(value.real());
  return name + " " + (is_whole ? number_text(value.real()) : short_number_text(value.real()));
}

std::string format_whole(double number) { return number_text(std::round(number)); }

Words notes_of(const Result& result, bool unicode) {
  constexpr double well_filled = 0.9;
  const Metrics& metrics = result.metrics;
  Words notes;
  const auto add_share = [&](const char* name, const Value& share) {
    if (is_finite(share)) notes.push_back(fmt::format("{} {:.3g}%", name, 100 * share.real()));
  };
  add_share("rms error", result.rms_error);
  add_share("tolerance", result.rms_tolerance);
  for (const auto& [name, value] : metrics.fields.map()) {
    if (is_finite(value) && !is_standard_metric(name))
      notes.push_back(metric_note(name, value, unicode));
  }
  if (const Value& effective = metrics.effective_gbps;
      is_finite(effective) && is_finite(metrics.gbps) &&
      effective.real() > 1.05 * metrics.gbps.real())
    notes.push_back(format_rate(effective, "B/s") + " with writes that the cache may still hold");
  if (const Value& fill = metrics.total_granularity; is_finite(fill) && fill.real() < well_filled)
    notes.push_back("its tiles fill " + format_whole(100 * fill.real()) + "% of the device");
  if (result.fields["details"]["repacks_inputs"] == true)
    notes.emplace_back("inputs repacked, untimed");
  if (result.fields["details"]["threading"] == "none" && result.method.threads.otherwise(1) != 1)
    notes.emplace_back("runs on one thread");
  for (const std::string& setting : split(text_in(result.fields["settings"]), ',')) {
    if (setting.starts_with("devices="))
      notes.push_back(setting);  // Its heading has only the first.
  }
  if (!result.is_verified) notes.emplace_back("answer not checked");
  return notes;
}

std::string efficiency_of(const Result& result) {
  const Value& efficiency = result.metrics.efficiency;
  // Its rate is then no memory bandwidth.
  if (result.fits_in_cache && result.method.cache == "warm" &&
      result.roofline_bound != "arithmetic")
    return "in cache";
  if (efficiency == 1.0) return "sets it";  // It is the probe that measured the ceiling.
  if (!is_finite(efficiency)) return "";
  return format_whole(100 * efficiency.real()) +
         (result.roofline_bound == "memory" ? "% mem" : "% flop");
}

Words alerts_of(const SensorSummary& sensors) {
  Words alerts;
  if (!sensors.throttle.empty()) alerts.push_back("throttled: " + join(sensors.throttle));
  const auto add = [&](const char* name, const Value& errors) {
    if (is_finite(errors) && errors.real() > 0)
      alerts.push_back(name + format_whole(errors.real()));
  };
  add("corrected ECC errors: ", sensors.ecc_corrected);
  add("uncorrected ECC errors: ", sensors.ecc_uncorrected);
  add("Xid errors: ", sensors.xid_errors);
  return alerts;
}

/// Empty for a counter that has not risen, and where there are no errors to tell of.
std::string own_reading_text(const OwnReading& reading) {
  const Value& summary = reading.summary;
  const bool is_in_errors = reading.unit == "errors";
  if (reading.is_counter() || is_in_errors) {
    const Value& most = reading.is_counter() ? summary : summary["max"];
    if (!is_finite(most) || most.real() <= 0) return "";
    return fmt::format("{} {}{}", reading.name, reading.is_counter() ? "+" : "",
                       amount_text(most.real(), is_in_errors ? "" : reading.unit));
  }
  if (!is_finite(summary["mean"])) return "";
  return fmt::format("{} {}", reading.name, amount_text(summary["mean"].real(), reading.unit));
}

void add_sensors(const Result& result, bool unicode, ResultText& text) {
  const SensorSummary& sensors = result.sensors;
  const Metrics& metrics = result.metrics;
  Words parts;
  if (const Value& power = sensors.mean_power_w; is_finite(power))
    parts.push_back(short_number_text(power.real()) + " W");
  if (const Value& joules = metrics.joules_per_op; is_finite(joules)) {
    const char* micro = unicode ? "\u00b5J" : "uJ";
    parts.push_back(scaled_text(joules.real() * 1e9, 1000, {"nJ", micro, "mJ", "J"}) + "/op");
  }
  if (is_finite(metrics.gflops_per_watt))
    parts.push_back(format_rate(metrics.gflops_per_watt, "FLOP/s/W"));
  if (const Value& top = sensors.max_temperature_c; is_finite(top))
    parts.push_back("up to " + format_whole(top.real()) + (unicode ? " \u00b0C" : " C"));

  Words own;
  Words alerts = alerts_of(sensors);
  for (const OwnReading& reading : sensors.own_readings()) {
    if (std::string said = own_reading_text(reading); !said.empty())
      (reading.unit == "errors" ? alerts : own).push_back(std::move(said));
  }
  if (parts.empty() && own.empty() && alerts.empty()) return;  // A clock alone is not worth a line.
  if (const Value& clock = sensors.mean_clock_mhz; is_finite(clock))
    parts.push_back(format_whole(clock.real()) + " MHz");
  parts.insert(parts.end(), own.begin(), own.end());
  parts.insert(parts.end(), alerts.begin(), alerts.end());
  text.sensors = join(parts);
  text.has_sensor_alert = !alerts.empty();
}

}  // namespace

bool is_standard_metric(std::string_view name) {
  static const Words names = split(
      "gflops gbps effective_gbps cached_write_bytes speedup speedup_low speedup_high enqueue_ns "
      "peak_gflops peak_gbps compute_units arithmetic_intensity efficiency fastest_gflops "
      "fastest_gbps tiles_per_cu gflops_per_cu joules_per_op gflops_per_watt",
      ' ');
  return contains(names, name) || name.ends_with("_granularity") ||
         name.starts_with("vs_fastest") || name.starts_with("vs_slowest");
}

ResultText text_of(const Result& result, bool unicode) {
  const Times& time = result.time_ns;
  const Metrics& metrics = result.metrics;
  ResultText text;
  text.time = (result.converged ? "" : "~") + format_time(time.median, unicode);
  text.interval = format_margin(time.median.real(), time.ci_low, time.ci_high, unicode);
  text.arithmetic = format_rate(metrics.gflops, "FLOP/s");
  text.memory = format_rate(metrics.gbps, "B/s");
  text.efficiency = efficiency_of(result);
  text.notes = notes_of(result, unicode);
  add_sensors(result, unicode, text);

  const auto& [ratio, low, high] =
      result.baseline.empty() ? metrics.vs_slowest : metrics.vs_baseline;
  if (result.baseline == result.id) {
    text.speedup = "baseline";
  } else if (is_finite(ratio)) {
    text.speedup = short_number_text(ratio.real()) + times_sign(unicode);
    text.speedup_interval = format_margin(ratio.real(), low, high, unicode);
  }
  return text;
}

std::string method_text(const Method& method) {
  if (method.cache.empty() || method.timer.empty()) return "";
  Words parts{method.cache + " cache", method.timer + " timer"};
  if (!method.threads.is_null()) parts.push_back(counted(method.threads.count(), "thread"));
  if (!method.parallel.is_null())
    parts.push_back(counted(method.parallel.count(), "device") + " at once");
  return join(parts);
}

}  // namespace assay::reporting
