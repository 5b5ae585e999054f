// Which pairs of nodes to measure next. It is pure.
#pragma once

#include "host/fleet/link_evidence.hpp"

namespace assay::host {

/// No node is in two of them. First comes the record's schedule. Then each bad pair is repeated,
/// and its nodes are tried with others, until the evidence says what is at fault or can say no
/// more. There are none once that is done.
std::vector<NodePair> next_link_round(const LinkRecord& record, const LinkLimits& limits);

/// Whether so many rounds have given no rate at all that the fault cannot be a few nodes'.
bool has_only_failures(const LinkRecord& record);

}  // namespace assay::host
