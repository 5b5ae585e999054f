#pragma once

#include "host/plan/plan.hpp"
#include "host/results/run_header.hpp"

namespace assay::host {

/// The `run` of the results document: enough to tell runs apart, and to repeat one.
RunHeader describe_run(const Suite& suite, const Selection& selection, bool parallel,
                       const Plan& plan, const Registry& registry, const Words& command);
RunRequest describe_request(const Suite& suite, const Selection& selection, bool parallel,
                            const Plan& plan);

/// Slurm's name for this node, or else its host name.
std::string machine_name();

}  // namespace assay::host
