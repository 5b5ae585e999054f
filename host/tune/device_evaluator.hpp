// Measuring a search's candidates on the devices of a plan.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/run/supervisor.hpp"
#include "host/tune/evaluator.hpp"
#include "host/tune/options.hpp"
#include "host/tune/precompiler.hpp"

namespace assay::host {

/// What the evaluators of one run share.
struct TuningSession {
  const TuneOptions& options;
  Supervisor& supervisor;
  uint64_t next_index = 0;  ///< Of a case in the journal.
  Precompiler precompiler{supervisor.pool()};
  std::map<std::string, Duration> start_up{};  ///< What it took to open each device.
};

/// The plan has one case for each solution. It and the session must outlive them.
std::vector<TuningProblem> problems_on_devices(const Plan& plan, TuningSession& session);

}  // namespace assay::host
