// The rules that run a plugin's code on a device, with whatever else is installed.
#pragma once

#include "host/conformance/rules.hpp"
#include "host/conformance/trial_cases.hpp"
#include "host/run/worker_pool.hpp"

namespace assay::host {

/// Check solutions last: they share a worker, which keeps its device open.
class DeviceRules {
 public:
  DeviceRules(Discovery& discovery, RuleResults& results, CheckProgress& progress)
      : discovery_(discovery), results_(results), progress_(progress) {}

  void check(const BackendOffer& backend);
  void check(const WorkloadOffer& workload);
  void check(const SensorsOffer& sensors);
  void check(const SolutionOffer& solution);

 private:
  using Filter = std::function<bool(const TrialCases&)>;
  using Trial = std::function<PlannedCase(const TrialCases&)>;

  /// What `trial` gives for the first solution that `fits` lets through and that it does not throw
  /// for. The plugin's own solutions come first.
  std::optional<PlannedCase> find_example(const Filter& fits, const Trial& trial);
  void check_with(CaseCheck check, const PlannedCase& planned);
  /// Returns the outcome of `answers`.
  RuleOutcome check_placed(const TrialCases& cases, const std::string& subject);
  /// Returns an operation's time. Throws Unsupported if it is skipped, and Wrong for a fault.
  double require_right(const PlannedCase& planned);
  void require_sync(const BackendOffer& backend) const;

  Discovery& discovery_;
  RuleResults& results_;
  CheckProgress& progress_;
  WorkerPool pool_{{}};
  Words without_sync_;  ///< The backends that have failed that rule.
};

}  // namespace assay::host
