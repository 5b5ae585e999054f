// The rules that run a plugin's code on a device, with whatever else is installed.
#pragma once

#include "host/conformance/rules.hpp"
#include "host/run/discovery.hpp"

namespace assay::host {

void check_backend(const BackendOffer& backend, Discovery& discovery, RuleResults& results);
void check_workload(const WorkloadOffer& workload, Discovery& discovery, RuleResults& results);
void check_solution(const SolutionOffer& solution, Discovery& discovery, RuleResults& results);

}  // namespace assay::host
