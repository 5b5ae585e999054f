// What a command line says of a suite, as the same trees that a file gives.
#pragma once

#include "host/suite/node.hpp"

namespace assay::host {

struct SuiteFlags {
  std::string preset{};
  Words backends{};
  Words devices{};
  Words assignments{};  ///< Such as "measure.iterations=10".
  std::string max_workspace{};
};

/// Keys of a suite's top level, which win over all that the suite says.
NodePtr overrides_from(const SuiteFlags& flags, Diagnostics& diagnostics);

/// The `params` of an entry, from each `--param KEY=VALUE`.
Node::Member params_from(const Words& params, Diagnostics& diagnostics);

/// The suite of `--workload NAME --param KEY=VALUE...`.
NodePtr single_workload_suite(const std::string& workload, const Words& params,
                              Diagnostics& diagnostics);

}  // namespace assay::host
