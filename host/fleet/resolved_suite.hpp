// What judging a fleet reads of a run's `resolved_suite`. An anonymous run has none.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/system/record.hpp"

namespace assay::host {

struct ResolvedEntry {
  std::string workload;
  Value soak;
  bool skip_unavailable = true;
  bool verify = true;
  Value other_keys;

  ASSAY_FIELDS(workload, soak, skip_unavailable, verify, other_keys)
};

struct ResolvedSuite {
  std::string name;
  std::optional<bool> sensors;
  Value workloads;
  Value require;
  std::vector<ResolvedEntry> benchmarks;

  ASSAY_FIELDS(name, sensors, workloads, require, benchmarks)
};

}  // namespace assay::host
