// A whole suite: its top level, with each entry laid between that and the command line.
#pragma once

#include "host/suite/node.hpp"
#include "host/suite/suite.hpp"

namespace assay::host {

/// After an error, what it returns serves only to find more of them.
Suite read_suite(const Node& top, const Node& overrides, Diagnostics& diagnostics);

/// Several suites as one run. The first says where the output goes.
Suite join_suites(std::vector<Suite> suites);

/// As a suite that needs no other file and no flag to measure the same again.
Value suite_to_value(const Suite& suite);

/// The workloads and solutions that it defines.
std::vector<OwnPart*> own_parts_of(Suite& suite);

}  // namespace assay::host
