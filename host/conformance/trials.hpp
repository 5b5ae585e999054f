// The rules that run a plugin's code on a device, with whatever else is installed.
#pragma once

#include "host/conformance/rules.hpp"
#include "host/run/survey.hpp"

namespace assay::host {

void try_backend(const BackendOffer& backend, Survey& survey, Examination& examination);
void try_workload(const WorkloadOffer& workload, Survey& survey, Examination& examination);
void try_solution(const SolutionOffer& solution, Survey& survey, Examination& examination);

}  // namespace assay::host
