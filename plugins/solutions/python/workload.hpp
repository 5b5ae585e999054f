// A workload whose problems are Python objects in the helper. api.py describes that side.
#pragma once

#include <string>

#include <assay/value.hpp>
#include <assay/workload.h>

namespace assay::python {

/// `spec` has the fields of api.py's WorkloadSpec. The table lives as long as the process.
const assay_workload* offer_workload(const std::string& name, const Value& spec);

/// What that problem has to tell Python solutions. It is a map, and empty if there is none.
Value context_of_latest_problem();

}  // namespace assay::python
