// `assay run --against`: the regression gate.
#pragma once

#include "host/pipeline/run.hpp"
#include "host/results/comparison.hpp"

namespace assay::host {

struct GateOptions {
  std::string old_folder;  ///< The suite's folder in the old checkout.
  Duration budget = std::chrono::minutes(10);
  ComparisonRules rules;
};

/// Returns the exit status.
int run_gate(Context& context, const RunArguments& arguments, const GateOptions& options);

}  // namespace assay::host
