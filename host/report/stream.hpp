// Results as the events of reporter.h.
#pragma once

#include <functional>

#include "host/report/request.hpp"
#include "host/results/comparison.hpp"
#include "host/results/fleet.hpp"
#include "host/results/result.hpp"

namespace assay::host {

struct Listener {
  std::function<void(const char* name, const Value& data)> send;
  bool wants_samples = false;
  LogLevel log_level = LogLevel::error;
};

void stream(const RunResults& results, const Listener& listener);
void stream(const Comparison& comparison, const Listener& listener);
void stream(const Fleet& fleet, const Listener& listener);

/// Each reporter has a worker of its own, so one that fails, crashes or hangs costs only its own
/// report: that is logged, and the function returns false.
bool write_reports(const std::vector<ReportRequest>& reports, const RunResults& results);
bool write_reports(const std::vector<ReportRequest>& reports, const Comparison& comparison);
bool write_reports(const std::vector<ReportRequest>& reports, const Fleet& fleet);

}  // namespace assay::host
