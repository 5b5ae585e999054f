// Searching all the problems of a run, each from the winners of those before it.
#pragma once

#include <vector>

#include "host/results/journal.hpp"
#include "host/results/tunings.hpp"
#include "host/tune/evaluator.hpp"
#include "host/tune/options.hpp"

namespace assay::host {

/// `known` are the records of other runs. `earlier` is what the journal holds already: none of it
/// is screened again. The journal gets a record as each search ends. Throws Interrupted.
void tune_problems(const std::vector<TuningProblem>& problems, const TuneOptions& options,
                   std::vector<TuningRecord> known, const RecordedRun& earlier, Journal& journal);

}  // namespace assay::host
