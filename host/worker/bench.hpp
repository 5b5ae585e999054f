// One round of one case on an open device: prepare, verify, warm up, measure, verify.
#pragma once

#include <assay/solution.h>
#include <assay/workload.h>

#include "host/abi/device.hpp"
#include "host/results/round.hpp"
#include "host/worker/assignment.hpp"
#include "host/worker/slate.hpp"

namespace assay::host {

/// Whatever goes wrong is in the round's status.
Round run_round(const OpenDevice& device, const assay_workload& workload,
                const assay_solution& solution, const Assignment& assignment, Slate& slate);

}  // namespace assay::host
