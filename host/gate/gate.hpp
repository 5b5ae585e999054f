// `assay run --against`: the regression gate.
#pragma once

#include "host/pipeline/run.hpp"
#include "host/results/comparison.hpp"

namespace assay::host {

struct GateOptions {
  std::string against;  ///< The suite's folder in the old checkout, or else a git revision.
  bool bisects = false;
  Duration budget = std::chrono::minutes(10);
  ComparisonRules rules;
};

/// Returns the exit status.
int run_gate(Context& context, const RunArguments& arguments, const GateOptions& options);

}  // namespace assay::host
