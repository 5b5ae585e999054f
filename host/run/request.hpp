// Asking workers for rounds.
#pragma once

#include "host/plan/plan.hpp"
#include "host/run/worker.hpp"

namespace assay::host {

/// What a worker needs to know of a case. `round` counts the case's rounds from 0.
CaseOnDevice on_its_device(const PlannedCase& planned, uint64_t round = 0);

/// What its worker must be forked from: the solution's runtime, or else the workload's.
Runtime runtime_of(const PlannedCase& planned);

/// A runtime's libraries, and the settings that code makes in it, would sway another solution's
/// time. So two cases may share a worker only if this is the same for both.
using RuntimeUsers = std::pair<const Offer*, const Offer*>;
RuntimeUsers runtime_users(const PlannedCase& planned);

inline RunCase request_for(CaseTask task, const PlannedCase& planned, uint64_t round = 0) {
  return {task, on_its_device(planned, round)};
}

/// The round of a case that is not run.
Round round_for(const Verdict& verdict, const Value& knobs);

/// One request that is answered with a round, or that loses the worker.
struct WorkerRequest {
  Worker* worker;
  AnyRequest message;
  Duration step_limit;
};

/// Its round, or the one that says how it was lost; nothing while it works. It does not wait.
std::optional<Round> hear_round(Worker& worker);

/// Called a few times a second.
using WhileWaiting = std::function<void()>;

/// Sends them all at once, and tells `heard` of each as it ends. Throws Interrupted.
void run_requests(const std::vector<WorkerRequest>& requests,
                  const std::function<void(size_t place, Round round)>& heard,
                  const WhileWaiting& while_waiting = {});
Round run_request(const WorkerRequest& request);

}  // namespace assay::host
