// Creating a case's solution once more, to hear what its compilers say. Nothing is timed or
// checked.
#pragma once

#include "host/results/code_report.hpp"
#include "host/worker/requests.hpp"
#include "host/worker/setup.hpp"

namespace assay::host {

CodeReport inspect_code(const Order& order, const InspectCode& asked);

}  // namespace assay::host
