// Going on with a run from its journal.
#pragma once

#include "host/results/journal.hpp"
#include "host/run/supervisor.hpp"

namespace assay::host {

/// Throws Failed, naming the change, unless the suite, its files, the machine, the devices and the
/// plugins are the same in both.
void require_same_run(RunHeader before, const RunHeader& now);
/// The same, for the suite and its files alone.
void require_same_run(RunRequest before, const RunRequest& now);

/// Tells `recalled` of each round that the journal holds. Throws Failed, naming the change, if one
/// is of a case that the plan does not have in that place.
std::map<uint64_t, ResumeState> resume_states(const Plan& plan, const RecordedRun& earlier,
                                              const RoundObserver& recalled);

}  // namespace assay::host
