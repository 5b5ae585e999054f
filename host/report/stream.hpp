// Results as the events of reporter.h, sent to a reporter in a worker of its own.
#pragma once

#include "host/report/request.hpp"
#include "host/results/result.hpp"

namespace assay::host {

/// Throws Error if the reporter fails, crashes or hangs, or the report cannot be written.
void write_report(const ReportRequest& request, const RunResults& results);

}  // namespace assay::host
