#include "cells.hpp"

#include <algorithm>
#include <array>

#include <assay/text.hpp>

namespace assay::table {
namespace {

std::string time_with_unit(double time_ns, bool unicode) {
  std::string text = time_text(time_ns);
  if (unicode && text.ends_with("us")) text.replace(text.size() - 2, 1, "\u00b5");
  return text;
}

/// By its further end, so that it is never narrower than the truth.
std::string margin(double value, const Value& low, const Value& high, bool unicode) {
  if (!low.is_number() || !high.is_number()) return "";
  const double percent = 100 * std::max(value - low.real(), high.real() - value) / value;
  const std::string sign = unicode ? "\u00b1" : "+-";
  if (percent > 999) return sign + "999%+";
  const auto tenths = static_cast<int>(std::ceil(percent * 10 - 1e-9));
  if (tenths > 99) return sign + std::to_string((tenths + 9) / 10) + "%";
  return sign + std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + "%";
}

std::string rate(const Value& billions, const std::string& unit) {
  if (!billions.is_number()) return "";
  return scaled_text(billions.real() * 1e6, 1000, {"k", "M", "G", "T", "P"}) + unit;
}

std::vector<std::string> other_metrics(const Value& metrics, bool unicode) {
  constexpr std::array<std::string_view, 11> shown_elsewhere{
      "gflops",     "gbps",        "speedup",   "speedup_low",   "speedup_high",
      "enqueue_ns", "peak_gflops", "peak_gbps", "compute_units", "arithmetic_intensity",
      "efficiency"};
  std::vector<std::string> others;
  for (const auto& [name, value] : metrics.map()) {
    if (!value.is_number() || std::count(shown_elsewhere.begin(), shown_elsewhere.end(), name) > 0)
      continue;
    std::string text = name.substr(0, name.rfind('_'));
    std::replace(text.begin(), text.end(), '_', ' ');
    if (name.ends_with("_ns")) {
      text += " " + time_with_unit(value.real(), unicode);
    } else if (name.ends_with("_bytes") && value.real() >= 0) {
      text += " " + bytes_text(static_cast<uint64_t>(value.real()));
    } else {
      text = name + " " + short_number_text(value.real());
    }
    others.push_back(text);
  }
  return others;
}

std::string threads_text(const Value& threads) {
  return std::to_string(threads.count()) + (threads.count() == 1 ? " thread" : " threads");
}

}  // namespace

Cells cells_of(const Value& result, const Value& slowest_ns, bool unicode) {
  const Value& time = result["time_ns"];
  const Value& metrics = result["metrics"];
  const double median = time["median"].real();
  Cells cells;
  cells.time = time_with_unit(median, unicode);
  cells.interval = margin(median, time["ci_low"], time["ci_high"], unicode);
  cells.arithmetic = rate(metrics["gflops"], "FLOP/s");
  cells.memory = rate(metrics["gbps"], "B/s");
  cells.others = other_metrics(metrics, unicode);

  const Value& roofline = result["roofline"];
  const bool runs_from_cache =
      roofline["fits_in_cache"] == true && result["method"]["cache"] == "warm";
  if (runs_from_cache && roofline["bound"] != "arithmetic") {
    cells.efficiency = "in cache";  // Its rate is no memory bandwidth.
  } else if (metrics["efficiency"] == 1.0) {
    cells.efficiency = "sets it";  // It is the probe that measured the ceiling.
  } else if (metrics.has("efficiency")) {
    const char* ceiling = roofline["bound"] == "memory" ? "% mem" : "% flop";
    cells.efficiency = std::to_string(std::llround(100 * metrics["efficiency"].real())) + ceiling;
  }

  const std::string times = unicode ? "\u00d7" : "x";
  if (result["baseline"] == result["id"]) {
    cells.speedup = "baseline";
  } else if (metrics.has("speedup")) {
    const double speedup = metrics["speedup"].real();
    cells.speedup = short_number_text(speedup) + times;
    cells.speedup_interval =
        margin(speedup, metrics["speedup_low"], metrics["speedup_high"], unicode);
  } else if (!result.has("baseline") && slowest_ns.is_number()) {
    cells.speedup = short_number_text(slowest_ns.real() / median) + times;
  }
  return cells;
}

std::string label_of(const Value& result, const Value& problem) {
  std::string_view label = result["id"].text();
  const std::string& settings = problem["settings"].text();
  label.remove_prefix(label.find('/', problem["id"].text().size() + 1) + 1);
  if (!settings.empty()) label.remove_suffix(settings.size() + 1);
  return std::string(label);
}

std::string method_of(const Value& result) {
  const Value& method = result["method"];
  if (!method["cache"].is_text() || !method["timer"].is_text()) return "";
  return method["cache"].text() + " cache, " + method["timer"].text() + " timer" +
         (method.has("threads") ? ", " + threads_text(method["threads"]) : "");
}

std::string summary_of_device(const Value& device) {
  std::string summary = device["name"].text();
  if (device.has("threads")) summary += ", " + threads_text(device["threads"]);
  if (device.has("memory_bytes")) summary += ", " + bytes_text(device["memory_bytes"].count());
  if (device["driver"].is_text()) summary += ", " + device["driver"].text();
  return summary;
}

}  // namespace assay::table
