// Planning collectives (ranks.h): one case on all of a backend's chosen devices, on every node.
#pragma once

#include "host/plan/binding.hpp"
#include "host/plan/plan.hpp"
#include "host/plan/targets.hpp"

namespace assay::host {

/// The targets of its cases: for a collective, the first of each backend stands for the others.
std::vector<Target> leading_targets(const WorkloadOffer& workload, std::vector<Target> targets);

/// Those of `targets` that `leader` stands for.
std::vector<Target> targets_led_by(const Target& leader, const std::vector<Target>& targets);

/// Adds the number of ranks, if the workload is a collective and the suite does not say.
FieldTexts with_usual_ranks(FieldTexts params, const WorkloadOffer& workload, uint64_t devices,
                            const Cluster& cluster);

/// Gives a collective's case its `ranks` and the id that shows them; or a verdict to any case that
/// cannot run on that cluster.
void place_ranks(PlannedCase& planned, const std::vector<Target>& devices, const Cluster& cluster);

}  // namespace assay::host
