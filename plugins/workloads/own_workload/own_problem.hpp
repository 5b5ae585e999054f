// A problem of a suite's own workload: its inputs, and the check of its outputs.
#pragma once

#include <memory>

#include "reference.hpp"

namespace assay::own {

/// `reference` must outlive it.
std::unique_ptr<Problem> make_problem(ProblemSpec spec, Reference& reference);

}  // namespace assay::own
