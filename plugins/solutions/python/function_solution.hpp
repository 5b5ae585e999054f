// The solution that a suite's `source: mine.py` makes.
#pragma once

#include "common/definer.hpp"
#include "solution.hpp"

namespace assay::python {

/// Each fault goes to its node.
SolutionSpec read_function_solution(const Definition& top, const Value& scope);

}  // namespace assay::python
