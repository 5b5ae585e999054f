// Typed views of a run and its results; docs/results.md describes the fields. Text that a document
// lacks is empty, and a number that it lacks is null.
#pragma once

#include <string>
#include <vector>

#include "common/words.hpp"
#include "document_report.hpp"

namespace assay::reporting {

/// The items of a list of texts.
Words texts_in(const Value& list);

struct Run {
  static constexpr const char* event = "run";
  static constexpr const char* end_event = "run_end";

  struct Device {
    std::string id;
    std::string summary;  ///< Such as "AMD EPYC, 2 threads, 23.5 GiB".
  };

  const Value& fields;
  const std::string& suite = text_in(fields["suite"]);
  const std::string& label = text_in(fields["label"]);
  const std::string& machine = text_in(fields["machine"]["name"]);
  const std::string& started = text_in(fields["started"]);
  const std::string& version = text_in(fields["version"]);
  bool is_complete = fields["complete"] != false;
  const std::string& replayed = text_in(fields["replayed"]);
  bool is_tuning = fields.has("tuning");
  bool seeks_energy = fields["tuning"]["objective"] == "energy";

  /// The runs that are set side by side, or else this one alone.
  std::vector<Run> runs() const;
  std::vector<Device> devices() const;
  /// Such as "nightly on node07, 2026-01-31T02:00:00Z", after its label if it has one.
  std::string title() const;
  /// Why the machine of each of `runs` does not meet the suite's `require`.
  Words unmet_requirements() const;
};

struct Times {
  const Value& fields;
  const Value& median = fields["median"];
  const Value& ci_low = fields["ci_low"];
  const Value& ci_high = fields["ci_high"];
};

/// With the ends of its interval.
struct Speedup {
  const Value& ratio;
  const Value& low;
  const Value& high;
};

struct Metrics {
  const Value& fields;
  const Value& gflops = fields["gflops"];
  const Value& gbps = fields["gbps"];
  const Value& effective_gbps = fields["effective_gbps"];
  const Value& cached_write_bytes = fields["cached_write_bytes"];
  const Value& efficiency = fields["efficiency"];
  const Value& total_granularity = fields["total_granularity"];
  const Value& joules_per_op = fields["joules_per_op"];
  const Value& gflops_per_watt = fields["gflops_per_watt"];
  Speedup vs_baseline{fields["speedup"], fields["speedup_low"], fields["speedup_high"]};
  Speedup vs_slowest{fields["vs_slowest"], fields["vs_slowest_low"], fields["vs_slowest_high"]};
};

/// A reading that a sensors plugin has added to the standard ones.
struct OwnReading {
  const std::string& name;
  const std::string& unit;
  const Value& summary;  ///< A gauge's `min`, `mean` and `max`, or a counter's rise.

  bool is_counter() const { return summary.is_number(); }
};

struct SensorSummary {
  const Value& fields;
  const Value& mean_power_w = fields["power_w"]["mean"];
  const Value& mean_clock_mhz = fields["core_clock_mhz"]["mean"];
  const Value& max_temperature_c = fields["temperature_c"]["max"];
  const Value& ecc_corrected = fields["ecc_corrected"];
  const Value& ecc_uncorrected = fields["ecc_uncorrected"];
  const Value& xid_errors = fields["xid_errors"];
  Words throttle = texts_in(fields["throttle"]);

  std::vector<OwnReading> own_readings() const;
};

struct Method {
  const Value& fields;
  const std::string& cache = text_in(fields["cache"]);
  const std::string& timer = text_in(fields["timer"]);
  const Value& threads = fields["threads"];
  const Value& parallel = fields["parallel"];
};

struct Result {
  static constexpr const char* event = "result";

  const Value& fields;
  const std::string& id = fields["id"].text();
  const std::string& status = fields["status"].text();
  const std::string& message = text_in(fields["message"]);
  const std::string& run = text_in(fields["run"]);  ///< Its label, if runs are side by side.
  const std::string& workload = text_in(fields["workload"]);
  const std::string& standing = text_in(fields["standing"]);
  const std::string& baseline = text_in(fields["baseline"]);
  const std::string& tuning_stage = text_in(fields["tuning"]);
  const std::string& roofline_bound = text_in(fields["roofline"]["bound"]);
  const Value::List& round_medians_ns = fields["round_medians_ns"].list();
  Times time_ns{fields["time_ns"]};
  Metrics metrics{fields["metrics"]};
  SensorSummary sensors{fields["sensors"]};
  Method method{fields["method"]};
  const Value& rms_error = fields["validation"]["rms_error"];
  const Value& rms_tolerance = fields["validation"]["rms_tolerance"];
  Words warnings = texts_in(fields["warnings"]);
  bool has_time = fields.has("time_ns");
  bool converged = fields["converged"] != false;
  bool fits_in_cache = fields["roofline"]["fits_in_cache"] == true;
  bool is_verified = fields["validation"]["verdict"] == "passed";

  /// The id, after the label of its run if runs are side by side. No two results have the same.
  std::string name() const { return run.empty() ? id : run + ": " + id; }
};

using RunReport = DocumentReport<Run, Result>;

}  // namespace assay::reporting
