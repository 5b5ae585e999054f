// Results as the events of reporter.h. Each reporter has a worker of its own, so one that fails,
// crashes or hangs costs only its own report: that is logged, and the function returns false.
#pragma once

#include "host/report/request.hpp"
#include "host/results/comparison.hpp"
#include "host/results/result.hpp"

namespace assay::host {

bool write_reports(const std::vector<ReportRequest>& reports, const RunResults& results);
bool write_reports(const std::vector<ReportRequest>& reports, const Comparison& comparison);

}  // namespace assay::host
