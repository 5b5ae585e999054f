// The definers and the solutions that assay itself has in Python. They are listed in C++, so that
// describing the plugin starts no Python.
#pragma once

#include <string_view>
#include <vector>

#include "solution.hpp"

namespace assay::python {

struct PythonDefiner {
  std::string_view role;  ///< ASSAY_SOLUTION or ASSAY_WORKLOAD.
  const char* key;        ///< It gets the definitions that have this key.
  const char* function;   ///< "module:function"
};

std::vector<PythonDefiner> bundled_definers();
std::vector<SolutionSpec> bundled_solutions();

}  // namespace assay::python
