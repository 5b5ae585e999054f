// Loading a plugin into this process. Only workers do.
#pragma once

#include <string>
#include <vector>

#include <assay/backend.h>
#include <assay/reporter.h>
#include <assay/solution.h>
#include <assay/workload.h>

namespace assay::host {

/// Its tables, at this version's sizes and with every required field set.
struct LoadedPlugin {
  std::string name;
  std::string version;
  std::vector<assay_backend> backends;
  std::vector<assay_workload> workloads;
  std::vector<assay_solution> solutions;
  std::vector<assay_reporter> reporters;
};

/// Loads a file once, for good. Throws Failed with the reason for refusing it.
const LoadedPlugin& load_plugin(const std::string& file);

}  // namespace assay::host
