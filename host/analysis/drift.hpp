// How much a machine's own speed changed between two runs.
#pragma once

#include "host/analysis/judging.hpp"
#include "host/results/result.hpp"

namespace assay::host {

/// A result, and the `run` of the document that it is from.
struct ResultInRun {
  const Result& result;
  const RunHeader& run;
};

/// None for two models of device or counts of threads, whose difference is no drift.
DriftEvidence drift_evidence(ResultInRun before, ResultInRun after);

}  // namespace assay::host
