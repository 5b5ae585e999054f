#include "host/fleet/verdicts.hpp"

#include <algorithm>
#include <set>

#include "host/fleet/baseline_losses.hpp"
#include "host/fleet/config_mismatch.hpp"
#include "host/fleet/device_identity.hpp"
#include "host/fleet/error_counts.hpp"
#include "host/fleet/hostlist.hpp"
#include "host/fleet/stragglers.hpp"

namespace assay::host {
namespace {

/// A device with a bad link spoils every copy to it as well as from it. So a pair's finding goes to
/// the end that is in more of them.
void attribute_link_faults(FleetNode& node) {
  std::map<std::string, int> pairs;
  for (const FleetFinding& finding : node.findings) {
    if (!finding.peer || !finding.device) continue;
    ++pairs[*finding.device];
    ++pairs[*finding.peer];
  }
  for (FleetFinding& finding : node.findings) {
    if (!finding.peer || !finding.device) continue;
    if (pairs[*finding.peer] > pairs[*finding.device]) std::swap(finding.device, finding.peer);
    finding.reason += "; the other end is " + finding.peer.value_or("");
  }
}

}  // namespace

Fleet judge_fleet(FleetDigest fleet_digest, double tolerance, const FleetDigest* past) {
  Fleet& fleet = fleet_digest.fleet();
  fleet.tolerance = tolerance;
  find_stragglers(fleet, past);
  if (past != nullptr) {
    find_regressions(fleet, *past);
    for (const auto& [setup, nodes] : past->setups()) {
      if (!fleet_digest.setups().contains(setup))
        fleet.notes.push_back("The baseline was run differently: " + setup + ".");
    }
  }
  judge_error_counts(fleet);
  note_shared_uuids(fleet);
  find_config_mismatches(fleet_digest);
  if (past != nullptr) find_losses(fleet_digest, *past);

  std::ranges::stable_sort(fleet.nodes, precedes_naturally, &FleetNode::name);
  std::set<std::string> faulty_hosts;
  for (FleetNode& node : fleet.nodes) {
    attribute_link_faults(node);
    std::ranges::stable_sort(node.findings, std::greater<>(), &FleetFinding::verdict);
    if (!node.findings.empty()) faulty_hosts.insert(host_of(node));
  }
  fleet.hostlist = compress_hostlist({faulty_hosts.begin(), faulty_hosts.end()});
  return std::move(fleet);
}

}  // namespace assay::host
