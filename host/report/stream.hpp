// Results as the events of reporter.h, sent to a reporter in a worker of its own.
#pragma once

#include "host/report/request.hpp"
#include "host/results/result.hpp"

namespace assay::host {

bool write_reports(const std::vector<ReportRequest>& reports, const RunResults& results);

}  // namespace assay::host
