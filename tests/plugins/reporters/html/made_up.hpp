// Streams of events that no run produced, and the pages that the reporter makes of them.
#pragma once

#include <string>
#include <vector>

#include <assay/reporter.h>
#include <assay/value.hpp>

namespace assay::test {

const assay_reporter& html_reporter();

/// The run object of a machine with one CPU.
Value made_up_run();

/// A right and measured result of `gemm[m=SIZE]`, whose samples are one round of `samples` times
/// within 5% of `median_ns`. Its ceilings are 200 GFLOP/s and 40 GB/s.
Value made_up_result(uint64_t size, const std::string& solution, double median_ns,
                     uint64_t samples = 20);

/// The page of a run. Each inner list is a problem's results, in the order of their ranks.
std::string run_page(const Value& run, const std::vector<Value::List>& problems);

/// The page of a comparison document.
std::string comparison_page(const Value& document);

/// The report of so many nodes of 8 devices and 50 cases. In every hundredth node, one device gives
/// 80% of the median in each case.
std::string made_up_fleet_report(const assay_reporter& reporter, uint64_t nodes);

}  // namespace assay::test
