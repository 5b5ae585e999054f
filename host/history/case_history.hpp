// An element of the history document's `cases`. docs/history.md describes its keys.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/history/series.hpp"
#include "host/history/trend.hpp"
#include "host/system/record.hpp"

namespace assay::host {

struct PropertyChange {
  std::string what;
  std::string before;
  std::string after;
  ASSAY_FIELDS(what, before, after)
};

/// A step of the time; or without times, the start of the failures that still last.
struct HistoryStep {
  size_t run = 0;
  size_t last_before = 0;  ///< With `first_after`, the runs that it surely lies between.
  size_t first_after = 0;
  std::optional<double> ratio{};
  std::optional<double> before_ns{};
  std::optional<double> after_ns{};
  bool holds = true;
  std::optional<double> machine_ratio{};
  std::vector<PropertyChange> changes{};

  static constexpr bool writes_nulls = true;
  ASSAY_FIELDS(run, last_before, first_after, ratio, before_ns, after_ns, holds, machine_ratio,
               changes)
};

struct CaseHistory {
  std::string id;
  std::string suite;
  std::string machine;
  std::string device;
  std::string uuid;
  Trend verdict = Trend::added;
  bool fails = false;
  std::string message{};
  std::optional<double> time_ns{};
  std::optional<double> ratio{};
  std::optional<double> drift{};
  std::optional<double> noise{};
  std::optional<double> resolution{};
  std::vector<HistoryStep> steps{};
  std::vector<size_t> runs{};
  std::vector<double> times_ns{};
  std::vector<double> adjusted_ns{};
  std::vector<double> levels_ns{};
  std::vector<size_t> failed_runs{};

  static constexpr bool writes_nulls = true;
  ASSAY_FIELDS(id, suite, machine, device, uuid, verdict, fails, message, time_ns, ratio, drift,
               noise, resolution, steps, runs, times_ns, adjusted_ns, levels_ns, failed_runs)
};

/// One for each series, with `fails` unset.
std::vector<CaseHistory> case_histories(const RunSeries& all, double threshold);

}  // namespace assay::host
