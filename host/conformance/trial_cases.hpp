// The cases that `plugin check` tries, at sizes that fit the device.
#pragma once

#include "host/conformance/check_progress.hpp"
#include "host/plan/binding.hpp"
#include "host/plan/plan.hpp"
#include "host/run/discovery.hpp"

namespace assay::host {

/// The limit on each step of a check on a device.
inline constexpr Duration trial_step_limit = std::chrono::minutes(2);

/// Throws Unavailable, or what went wrong as the devices were listed.
const Value& first_device(const BackendOffer& backend, Discovery& discovery);

/// One solution on the first device of a backend.
struct TrialCases {
  Discovery& discovery;
  const BackendOffer& backend;
  const WorkloadOffer& workload;
  const SolutionOffer& solution;

  /// A problem of about that many elements. A workload with no `shape` has its default problem,
  /// with each size cut to that number if the workload allows it.
  FieldTexts sized(uint64_t elements) const;

  /// Throws Invalid for parameters that do not fit together, or that need another device.
  PlannedCase plan(const FieldTexts& given) const;

  /// The case of that size that one worker can run: a collective has one rank.
  PlannedCase alone(uint64_t elements) const;

  /// The same. Throws unless its answer is right.
  PlannedCase working(uint64_t elements, CheckProgress& progress) const;

  /// The smallest case whose work outlasts the wait for it, so that its time says something of a
  /// timer. Throws unless its answer is right.
  PlannedCase long_enough_to_time(CheckProgress& progress) const;
};

}  // namespace assay::host
