// A run or a fleet as gauges, in base units.
#include <ctime>
#include <map>

#include "common/utc.hpp"
#include "gauges.hpp"
#include "reporting/fleet.hpp"
#include "reporting/number_format.hpp"
#include "reporting/result_text.hpp"
#include "reporting/sanitize.hpp"

namespace assay::prometheus {
namespace {

using namespace reporting;

/// It keeps the files of several suites apart in one collector's folder.
std::string suite_label(const std::string& suite) {
  return label("suite", suite.empty() ? "-" : suite);
}

/// Null, unless it is a time in UTC as a run has it.
Value seconds_since_1970(const std::string& utc) {
  const auto seconds = parse_utc(utc);
  return seconds ? Value(*seconds) : Value();
}

Value times(double factor, const Value& value) {
  return value.is_number() ? Value(factor * value.real()) : Value();
}
Value in_seconds(const Value& ns) { return ns.is_number() ? Value(ns.real() / 1e9) : Value(); }

class RunGauges : public RunReport {
 public:
  using RunReport::RunReport;

 private:
  void begin() override {
    suite_ = suite_label(head().suite);
    DistinctNames names;
    for (const Run& run : head().runs()) {
      const std::string labels = suite_ + label("run", names.add(run.label));
      const std::string about = label("machine", run.machine) + label("version", run.version);
      gauges_.add("assay_run_info", "Always 1; its labels describe the run.", labels + about, 1);
      gauges_.add("assay_run_complete", "0 if the run was cut short, and else 1.", labels,
                  run.is_complete ? 1 : 0);
      gauges_.add("assay_run_unmet_requirements", "How many the machine does not meet.", labels,
                  run.fields["unmet"].list().size());
      gauges_.add("assay_run_start_time_seconds", "When the run started, since 1970.", labels,
                  seconds_since_1970(run.started));
    }
  }

  void add(const Result& result) override {
    const std::string run = label("run", result.run);
    const std::string labels = suite_ + run + label("id", ids_[run].add(result.id));
    ++statuses_[sanitized_line(result.status)];

    std::string about = labels;
    for (const char* key : {"workload", "backend", "solution", "status", "standing"})
      about += label(key, text_in(result.fields[key]));
    if (const Value& device = result.fields["device"]; device.is_integer())
      about += label("device", std::to_string(device.count()));
    gauges_.add("assay_case_info", "Always 1; its labels describe the case.", about, 1);
    if (result.status != "skipped") {
      gauges_.add("assay_case_ok", "1 if its status is ok, and 0 if it went wrong in any way.",
                  labels, result.status == "ok" ? 1 : 0);
    }
    if (!result.has_time) return;
    add_standard_numbers(result, labels);
    add_other_metrics(result, labels);
    add_own_readings(result, labels);
  }

  void add_standard_numbers(const Result& result, const std::string& labels) {
    const auto put = [&](const char* name, const char* help, const Value& value) {
      gauges_.add(name, help, labels, value);
    };
    const Times& time = result.time_ns;
    const Metrics& metrics = result.metrics;
    const SensorSummary& sensors = result.sensors;
    constexpr const char* low = "The low end of its 95% interval.";
    constexpr const char* high = "The high end of its 95% interval.";
    constexpr const char* errors = "Errors of memory during the case.";
    put("assay_rms_error_ratio", "The norm of the answer's errors over that of the right answer.",
        result.rms_error);
    put("assay_rms_tolerance_ratio", "The most that this solution is allowed.",
        result.rms_tolerance);
    put("assay_time_seconds", "The median time of one operation.", in_seconds(time.median));
    put("assay_time_low_seconds", low, in_seconds(time.ci_low));
    put("assay_time_high_seconds", high, in_seconds(time.ci_high));
    put("assay_flops_per_second", "The rate of arithmetic.", times(1e9, metrics.gflops));
    put("assay_bytes_per_second", "The rate of reading and writing.", times(1e9, metrics.gbps));
    put("assay_efficiency_ratio", "The share of the ceiling that binds.", metrics.efficiency);
    put("assay_speedup_ratio", "The baseline's time over this one's.", metrics.vs_baseline.ratio);
    put("assay_speedup_low_ratio", low, metrics.vs_baseline.low);
    put("assay_speedup_high_ratio", high, metrics.vs_baseline.high);
    put("assay_energy_joules", "The energy of one operation.", metrics.joules_per_op);
    put("assay_power_watts", "The device's mean power.", sensors.mean_power_w);
    put("assay_temperature_celsius", "Its highest temperature.", sensors.max_temperature_c);
    put("assay_core_clock_hertz", "Its mean clock.", times(1e6, sensors.mean_clock_mhz));
    put("assay_ecc_corrected_errors", errors, sensors.ecc_corrected);
    put("assay_ecc_uncorrected_errors", errors, sensors.ecc_uncorrected);
    put("assay_xid_errors", "Faults that the driver reported during the case.", sensors.xid_errors);
    if (!sensors.throttle.empty())
      put("assay_throttled", "1 if the clock was held down during the case.", 1);
  }

  void add_other_metrics(const Result& result, const std::string& labels) {
    DistinctNames names;
    for (const auto& [key, value] : result.metrics.fields.map()) {
      if (!value.is_number() || is_standard_metric(key)) continue;
      const std::string name = names.add(key);
      const std::string by_stem = labels + label("metric", name.substr(0, name.rfind('_')));
      if (name.ends_with("_ns")) {
        gauges_.add("assay_metric_seconds", "Another metric that is a time.", by_stem,
                    in_seconds(value));
      } else if (name.ends_with("_bytes")) {
        gauges_.add("assay_metric_bytes", "Another metric that is a size.", by_stem, value);
      } else {
        gauges_.add("assay_metric", "Any other metric, as its plugin gives it.",
                    labels + label("metric", name), value);
      }
    }
  }

  void add_own_readings(const Result& result, const std::string& labels) {
    DistinctNames names;
    for (const OwnReading& reading : result.sensors.own_readings()) {
      const std::string named =
          labels + label("reading", names.add(reading.name)) + label("unit", reading.unit);
      const Value& summary = reading.summary;
      if (reading.is_counter()) {
        gauges_.add("assay_sensor_increase", "The rise of a plugin's own counter during the case.",
                    named, summary);
        continue;
      }
      gauges_.add("assay_sensor_mean", "The mean of a plugin's own reading.", named,
                  summary["mean"]);
      gauges_.add("assay_sensor_min", "Its lowest value.", named, summary["min"]);
      gauges_.add("assay_sensor_max", "Its highest value.", named, summary["max"]);
    }
  }

  void end() override {
    for (const auto& [status, count] : statuses_) {
      gauges_.add("assay_cases", "How many cases ended with each status.",
                  suite_ + label("status", status), count);
    }
    gauges_.write(output_);
  }

  std::string suite_;
  Gauges gauges_;
  std::map<std::string, DistinctNames> ids_;  ///< Of each run.
  /// A count of 0 is there too, so that an alert sees it fall.
  std::map<std::string, uint64_t> statuses_{{"ok", 0},     {"missed", 0},  {"wrong", 0},
                                            {"failed", 0}, {"crashed", 0}, {"timeout", 0},
                                            {"skipped", 0}};
};

/// The number of its series grows with the devices, and not with the cases of each.
class FleetGauges : public FleetReport {
 public:
  using FleetReport::FleetReport;

 private:
  static Value least_of(const Value::List& ratios) {
    Value least;
    for (const Value& ratio : ratios) {
      if (is_finite(ratio) && (least.is_null() || ratio.real() < least.real())) least = ratio;
    }
    return least;
  }

  void begin() override {
    suite_ = suite_label(head().suite);
    gauges_.add("assay_fleet_passed", "1 if the fleet passed, and else 0.", suite_,
                head().passed ? 1 : 0);
    for (const auto& [verdict, count] : head().counts) {
      gauges_.add("assay_fleet_nodes", "How many nodes have each verdict.",
                  suite_ + label("verdict", verdict), count);
    }
  }

  void add(const Node& node) override {
    constexpr const char* if_ok = "1 if its verdict is ok, and else 0.";
    const std::string of_node = suite_ + label("node", names_.add(node.name));
    gauges_.add("assay_fleet_node_info", "Always 1, with the node's verdict.",
                of_node + label("verdict", node.verdict), 1);
    gauges_.add("assay_fleet_node_ok", if_ok, of_node, node.verdict == "ok" ? 1 : 0);
    DistinctNames ids;
    for (const Value& fields : node.devices) {
      const NodeDevice device{fields};
      const std::string labels = of_node + label("device", ids.add(device.id));
      const std::string about = labels + label("model", head().model_of(device)) +
                                label("uuid", device.uuid) + label("pci", device.pci) +
                                label("driver", device.driver) + label("verdict", device.verdict);
      gauges_.add("assay_fleet_device_info", "Always 1; its labels describe the device.", about, 1);
      gauges_.add("assay_fleet_device_ok", if_ok, labels, device.verdict == "ok" ? 1 : 0);
      gauges_.add("assay_fleet_device_least_ratio",
                  "Its rate over the median of like devices, in its worst case.", labels,
                  least_of(device.ratios));
    }
  }

  void end() override { gauges_.write(output_); }

  std::string suite_;
  Gauges gauges_;
  DistinctNames names_;
};

}  // namespace
}  // namespace assay::prometheus

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_reporter<prometheus::RunGauges, prometheus::FleetGauges>(
      plugin, {.name = "prometheus",
               .help = "Gauges for node_exporter's textfile collector",
               .kinds = {"run", "fleet"}});
}
