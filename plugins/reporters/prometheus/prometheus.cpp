// A file for node_exporter's textfile collector, which refuses one that has a timestamp or the same
// series twice. All are gauges, in base units. What is not known has no series.
#include <ctime>
#include <map>

#include <assay/reporter.hpp>
#include <assay/text.hpp>

#include "wording/cells.hpp"
#include "wording/figures.hpp"
#include "wording/headings.hpp"
#include "wording/tame.hpp"

namespace assay::prometheus {
namespace {

using wording::text_in;

struct Gauge {
  const char* name;
  const char* help;
};

/// A gauge that is a number of the results document, times a power of ten.
struct Reading {
  Gauge gauge;
  std::array<std::string_view, 3> path;
  double times = 1;
  double over = 1;
};

constexpr Gauge run_info{"assay_run_info", "Always 1; its labels describe the run."};
constexpr Gauge run_complete{"assay_run_complete", "0 if the run was cut short, and else 1."};
constexpr Gauge run_start{"assay_run_start_time_seconds", "When the run started, since 1970."};
constexpr Gauge cases{"assay_cases", "How many cases ended with each status."};
constexpr Gauge case_info{"assay_case_info", "Always 1; its labels describe the case."};
constexpr Gauge case_ok{"assay_case_ok",
                        "1 if its status is ok, and 0 if it went wrong in any way."};
constexpr Gauge throttled{"assay_throttled", "1 if the clock was held down during the case."};
constexpr Gauge other_time{"assay_metric_seconds", "Another metric that is a time."};
constexpr Gauge other_size{"assay_metric_bytes", "Another metric that is a size."};
constexpr Gauge other{"assay_metric", "Any other metric, as its plugin gives it."};

constexpr std::array<Reading, 13> readings{{
    {{"assay_time_seconds", "The median time of one operation."}, {"time_ns", "median"}, 1, 1e9},
    {{"assay_time_low_seconds", "The low end of its 95% interval."}, {"time_ns", "ci_low"}, 1, 1e9},
    {{"assay_time_high_seconds", "The high end of its 95% interval."},
     {"time_ns", "ci_high"},
     1,
     1e9},
    {{"assay_flops_per_second", "The rate of arithmetic."}, {"metrics", "gflops"}, 1e9},
    {{"assay_bytes_per_second", "The rate of reading and writing."}, {"metrics", "gbps"}, 1e9},
    {{"assay_efficiency_ratio", "The share of the ceiling that binds."}, {"metrics", "efficiency"}},
    {{"assay_speedup_ratio", "The baseline's time over this one's."}, {"metrics", "speedup"}},
    {{"assay_energy_joules", "The energy of one operation."}, {"metrics", "joules_per_op"}},
    {{"assay_power_watts", "The device's mean power."}, {"sensors", "power_w", "mean"}},
    {{"assay_temperature_celsius", "Its highest temperature."},
     {"sensors", "temperature_c", "max"}},
    {{"assay_core_clock_hertz", "Its mean clock."}, {"sensors", "core_clock_mhz", "mean"}, 1e6},
    {{"assay_ecc_corrected_errors", "Errors of memory during the case."},
     {"sensors", "ecc_corrected"}},
    {{"assay_ecc_uncorrected_errors", "Errors of memory during the case."},
     {"sensors", "ecc_uncorrected"}},
}};

/// With the comma before it. Nothing for an empty value, which Prometheus takes for none.
std::string label(const std::string& name, std::string_view value) {
  if (value.empty()) return "";
  const auto escape = [](char each) { return std::string{'\\', each}; };
  return "," + name + "=\"" + wording::escaped(wording::tame_line(value), "\\\"", escape) + "\"";
}

/// Null, unless it is a time in UTC as a run has it.
Value seconds_since_1970(const std::string& utc) {
  std::tm parts{};
  const char* rest = strptime(utc.c_str(), "%Y-%m-%dT%H:%M:%SZ", &parts);
  return rest != nullptr && *rest == '\0' ? Value(timegm(&parts)) : Value();
}

class PrometheusReport : public Report {
 public:
  PrometheusReport(Output output, const Value& /*options*/) : output_(output) {}

  void event(std::string_view name, const Value& data) override {
    if (name == "run") open_run(data);
    if (name == "result") take(data);
    if (name == "run_end") write();
  }

 private:
  /// The series of one gauge must stand together.
  struct Family {
    const Gauge* gauge;
    std::string lines;
  };

  void add(const Gauge& gauge, std::string_view labels, const Value& value) {
    if (!wording::is_finite(value)) return;
    auto family = std::find_if(families_.begin(), families_.end(),
                               [&](const Family& each) { return each.gauge == &gauge; });
    if (family == families_.end()) family = families_.insert(family, {&gauge, ""});
    std::string& lines = family->lines;
    lines.append(gauge.name).append("{").append(labels.substr(1)).append("} ");
    lines.append(number_text(value.real())).append("\n");
  }

  void open_run(const Value& run) {
    // It keeps the files of several suites apart in one collector's folder.
    suite_ = label("suite", text_in(run["suite"]).empty() ? "-" : run["suite"].text());
    wording::DistinctNames names;
    for (const Value* each : wording::runs_in(run)) {
      const Value& one = *each;
      const std::string labels = suite_ + label("run", names.add(text_in(one["label"])));
      add(run_info,
          labels + label("machine", text_in(one["machine"]["name"])) +
              label("version", text_in(one["version"])),
          1);
      add(run_complete, labels, one["complete"] == false ? 0 : 1);
      add(run_start, labels, seconds_since_1970(text_in(one["started"])));
    }
  }

  void take(const Value& result) {
    const std::string& status = result["status"].text();
    const std::string run = label("run", text_in(result["run"]));
    const std::string labels = suite_ + run + label("id", ids_[run].add(result["id"].text()));
    ++statuses_[wording::tame_line(status)];

    std::string about = labels;
    for (const char* key : {"workload", "backend", "solution", "status"})
      about += label(key, text_in(result[key]));
    if (result["device"].is_integer())
      about += label("device", std::to_string(result["device"].count()));
    add(case_info, about, 1);
    if (status != "skipped") add(case_ok, labels, status == "ok" ? 1 : 0);
    if (result.has("time_ns")) add_numbers(result, labels);
  }

  void add_numbers(const Value& result, const std::string& labels) {
    for (const auto& [gauge, path, times, over] : readings) {
      const Value* value = &result;
      for (const std::string_view key : path) value = key.empty() ? value : &(*value)[key];
      if (value->is_number()) add(gauge, labels, value->real() * times / over);
    }
    if (!result["sensors"]["throttle"].list().empty()) add(throttled, labels, 1);

    wording::DistinctNames names;
    for (const auto& [name, value] : result["metrics"].map()) {
      if (!value.is_number() || wording::is_routine(name)) continue;
      const std::string distinct = names.add(name);
      const std::string stem = distinct.substr(0, distinct.rfind('_'));
      if (distinct.ends_with("_ns")) {
        add(other_time, labels + label("metric", stem), value.real() / 1e9);
      } else if (distinct.ends_with("_bytes")) {
        add(other_size, labels + label("metric", stem), value);
      } else {
        add(other, labels + label("metric", distinct), value);
      }
    }
  }

  void write() {
    for (const auto& [status, count] : statuses_)
      add(cases, suite_ + label("status", status), count);
    for (const auto& [gauge, lines] : families_) {
      const std::string name = gauge->name;
      output_.write("# HELP " + name + " " + gauge->help + "\n");
      output_.write("# TYPE " + name + " gauge\n");
      output_.write(lines);
    }
  }

  Output output_;
  std::string suite_;
  std::vector<Family> families_;
  std::map<std::string, wording::DistinctNames> ids_;  ///< Of each run.
  /// A count of 0 is there too, so that an alert sees it fall.
  std::map<std::string, uint64_t> statuses_{{"ok", 0},     {"missed", 0},  {"wrong", 0},
                                            {"failed", 0}, {"crashed", 0}, {"timeout", 0},
                                            {"skipped", 0}};
};

}  // namespace
}  // namespace assay::prometheus

ASSAY_PLUGIN(plugin) {
  assay::add_reporter<assay::prometheus::PrometheusReport>(
      plugin, {.name = "prometheus", .help = "Gauges for node_exporter's textfile collector"});
}
