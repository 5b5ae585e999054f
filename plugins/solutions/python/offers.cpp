#include "offers.hpp"

namespace assay::python {

std::vector<PythonDefiner> bundled_definers() { return {}; }

std::vector<SolutionSpec> bundled_solutions() { return {}; }

}  // namespace assay::python
