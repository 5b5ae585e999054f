#include "host/run/wrapped_launch.hpp"

#include "host/run/device_locks.hpp"
#include "host/run/interrupt.hpp"
#include "host/run/request.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

Round launch(const PlannedCase& planned, const Words& wrapper) {
  if (planned.verdict) return round_for(*planned.verdict, {});
  const StopRule& rule = planned.settings->method.stop;
  const uint64_t operations = rule.strategy == Strategy::fixed ? rule.iterations : 1;
  RunCase request = request_for(CaseTask::run_untimed, planned);
  request.subject.assignment.method.stop.iterations = operations;
  log(LogLevel::normal, "launching " + planned.about.id + ", " + counted(operations, "operation"));
  const LentInterrupts lent;
  Worker worker(wrapper, runtime_of(planned));
  return run_request({&worker, request, no_time_limit});
}

}  // namespace

bool launch_wrapped(const Plan& plan, const Words& wrapper) {
  const auto cases = cases_in(plan);
  const DeviceLocks locks = wait_for_devices(cases);
  uint64_t launched = 0;
  bool any_fault = false;
  for (const PlannedCase* each : cases) {
    const Round round = launch(*each, wrapper);
    if (round.status == Status::ok) {
      ++launched;
      continue;
    }
    if (is_fault(round.status)) LentInterrupts::reclaim();
    any_fault = any_fault || is_fault(round.status);
    log(is_fault(round.status) ? LogLevel::error : LogLevel::normal,
        each->about.id + ": " + name_of(round.status) + ": " + round.message);
  }
  log(launched > 0 ? LogLevel::terse : LogLevel::error,
      counted(launched, "case") + " launched; nothing was timed or checked");
  return launched > 0 && !any_fault;
}

}  // namespace assay::host
