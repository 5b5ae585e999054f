// `assay report` and `assay compare`. Each function returns the exit status.
#pragma once

#include "host/pipeline/context.hpp"
#include "host/results/comparison.hpp"

namespace assay::host {

struct SavedRuns {
  Words paths;
  std::vector<LocatedText> formats;
  bool anonymize = false;
};

int report_runs(Context& context, const SavedRuns& runs);
/// The first is the old one.
int compare_runs(Context& context, const SavedRuns& runs, const ComparisonRules& rules);

/// Writes the reports, and logs the counts of verdicts.
int report_comparison(const Comparison& comparison, const std::vector<ReportRequest>& reports);

}  // namespace assay::host
