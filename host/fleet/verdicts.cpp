#include "host/fleet/verdicts.hpp"

#include "host/fleet/hostlist.hpp"
#include "host/fleet/oddities.hpp"
#include "host/fleet/stragglers.hpp"

namespace assay::host {

Fleet judge_fleet(Census census, double tolerance, const Census* past) {
  Fleet& fleet = census.fleet();
  fleet.tolerance = tolerance;
  find_stragglers(fleet);
  if (past != nullptr) find_declines(fleet, *past);
  find_oddities(census);

  std::ranges::stable_sort(fleet.nodes, precedes_naturally, &FleetNode::name);
  Words unwell;
  for (FleetNode& node : fleet.nodes) {
    std::ranges::stable_sort(node.findings, std::greater<>(), &FleetFinding::verdict);
    if (!node.findings.empty()) unwell.push_back(node.name);
  }
  fleet.hostlist = compress_hostlist(unwell);
  return std::move(fleet);
}

}  // namespace assay::host
