#include "cells.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "figures.hpp"

namespace assay::wording {
namespace {

std::string metric_note(const std::string& name, const Value& value, bool unicode) {
  std::string words = name.substr(0, name.rfind('_'));
  std::replace(words.begin(), words.end(), '_', ' ');
  if (name.ends_with("_ns")) return words + " " + time_figure(value, unicode);
  if (name.ends_with("_bytes") && value.real() >= 0 && value.real() < 1e19)
    return words + " " + bytes_text(static_cast<uint64_t>(value.real()));
  const bool is_whole = value.real() == std::round(value.real());
  return name + " " + (is_whole ? number_text(value.real()) : short_number_text(value.real()));
}

std::string whole_figure(double number) { return number_text(std::round(number)); }

Words notes_of(const Value& result, bool unicode) {
  constexpr double well_filled = 0.9;
  const Value& metrics = result["metrics"];
  Words notes;
  for (const auto& [name, value] : metrics.map()) {
    if (is_finite(value) && !is_routine(name)) notes.push_back(metric_note(name, value, unicode));
  }
  if (const Value& effective = metrics["effective_gbps"];
      is_finite(effective) && is_finite(metrics["gbps"]) &&
      effective.real() > 1.05 * metrics["gbps"].real())
    notes.push_back(rate_figure(effective, "B/s") + " with writes that the cache may still hold");
  if (const Value& fill = metrics["total_granularity"];
      is_finite(fill) && fill.real() < well_filled)
    notes.push_back("its tiles fill " + whole_figure(100 * fill.real()) + "% of the device");
  if (result["details"]["repacks_inputs"] == true) notes.emplace_back("inputs repacked, untimed");
  if (result["details"]["threading"] == "none" && result["method"]["threads"].otherwise(1) != 1)
    notes.emplace_back("runs on one thread");
  if (result["validation"]["verdict"] != "passed") notes.emplace_back("answer not checked");
  return notes;
}

std::string efficiency_of(const Value& result) {
  const Value& roofline = result["roofline"];
  const Value& efficiency = result["metrics"]["efficiency"];
  const bool runs_from_cache =
      roofline["fits_in_cache"] == true && result["method"]["cache"] == "warm";
  // Its rate is no memory bandwidth.
  if (runs_from_cache && roofline["bound"] != "arithmetic") return "in cache";
  if (efficiency == 1.0) return "sets it";  // It is the probe that measured the ceiling.
  if (!is_finite(efficiency)) return "";
  return whole_figure(100 * efficiency.real()) +
         (roofline["bound"] == "memory" ? "% mem" : "% flop");
}

Words troubles_of(const Value& sensors) {
  Words troubles;
  Words causes;
  for (const Value& cause : sensors["throttle"].list()) causes.push_back(cause.text());
  if (!causes.empty()) troubles.push_back("throttled: " + join(causes));
  for (const std::string kind : {"corrected", "uncorrected"}) {
    if (const Value& errors = sensors["ecc_" + kind]; is_finite(errors) && errors.real() > 0)
      troubles.push_back(kind + " ECC errors: " + whole_figure(errors.real()));
  }
  if (const Value& errors = sensors["xid_errors"]; is_finite(errors) && errors.real() > 0)
    troubles.push_back("Xid errors: " + whole_figure(errors.real()));
  return troubles;
}

void add_sensors(const Value& result, bool unicode, Cells& cells) {
  const Value& sensors = result["sensors"];
  const Value& metrics = result["metrics"];
  Words parts;
  if (const Value& power = sensors["power_w"]["mean"]; is_finite(power))
    parts.push_back(short_number_text(power.real()) + " W");
  if (const Value& joules = metrics["joules_per_op"]; is_finite(joules)) {
    const char* micro = unicode ? "\u00b5J" : "uJ";
    parts.push_back(scaled_text(joules.real() * 1e9, 1000, {"nJ", micro, "mJ", "J"}) + "/op");
  }
  if (is_finite(metrics["gflops_per_watt"]))
    parts.push_back(rate_figure(metrics["gflops_per_watt"], "FLOP/s/W"));
  if (const Value& top = sensors["temperature_c"]["max"]; is_finite(top))
    parts.push_back("up to " + whole_figure(top.real()) + (unicode ? " \u00b0C" : " C"));

  const Words troubles = troubles_of(sensors);
  if (parts.empty() && troubles.empty()) return;  // A clock alone is not worth a line.
  if (const Value& clock = sensors["core_clock_mhz"]["mean"]; is_finite(clock))
    parts.push_back(whole_figure(clock.real()) + " MHz");
  parts.insert(parts.end(), troubles.begin(), troubles.end());
  cells.sensors = join(parts);
  cells.is_hampered = !troubles.empty();
}

}  // namespace

bool is_routine(std::string_view metric) {
  constexpr std::array<std::string_view, 17> names{
      "gflops",        "gbps",           "speedup",      "speedup_low",   "speedup_high",
      "enqueue_ns",    "peak_gflops",    "peak_gbps",    "compute_units", "arithmetic_intensity",
      "efficiency",    "fastest_gflops", "fastest_gbps", "tiles_per_cu",  "gflops_per_cu",
      "joules_per_op", "gflops_per_watt"};
  return std::find(names.begin(), names.end(), metric) != names.end() ||
         metric.ends_with("_granularity") || metric == "effective_gbps" ||
         metric == "cached_write_bytes" || metric.starts_with("vs_fastest") ||
         metric.starts_with("vs_slowest");
}

Cells cells_of(const Value& result, bool unicode) {
  const Value& time = result["time_ns"];
  const Value& metrics = result["metrics"];
  Cells cells;
  cells.time = (result["converged"] == false ? "~" : "") + time_figure(time["median"], unicode);
  cells.interval = margin_figure(time["median"].real(), time["ci_low"], time["ci_high"], unicode);
  cells.arithmetic = rate_figure(metrics["gflops"], "FLOP/s");
  cells.memory = rate_figure(metrics["gbps"], "B/s");
  cells.efficiency = efficiency_of(result);
  cells.notes = notes_of(result, unicode);
  add_sensors(result, unicode, cells);

  const std::string ratio = result.has("baseline") ? "speedup" : "vs_slowest";
  if (result["baseline"] == result["id"]) {
    cells.speedup = "baseline";
  } else if (is_finite(metrics[ratio])) {
    const double speedup = metrics[ratio].real();
    cells.speedup = short_number_text(speedup) + times_sign(unicode);
    cells.speedup_interval =
        margin_figure(speedup, metrics[ratio + "_low"], metrics[ratio + "_high"], unicode);
  }
  return cells;
}

std::string method_of(const Value& result) {
  const Value& method = result["method"];
  if (!method["cache"].is_text() || !method["timer"].is_text()) return "";
  return method["cache"].text() + " cache, " + method["timer"].text() + " timer" +
         (method.has("threads") ? ", " + counted(method["threads"].count(), "thread") : "") +
         (method.has("parallel") ? ", " + counted(method["parallel"].count(), "device") + " at once"
                                 : "");
}

}  // namespace assay::wording
