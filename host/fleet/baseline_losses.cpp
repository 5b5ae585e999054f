#include "host/fleet/baseline_losses.hpp"

#include <algorithm>
#include <set>

#include "host/fleet/device_identity.hpp"
#include "host/fleet/hostlist.hpp"

namespace assay::host {
namespace {

std::string short_name_of(const FleetNode& node) {
  return without_domain(node.host.empty() ? node.name : node.host);
}

std::map<std::string, const FleetNode*> nodes_by_name(const Fleet& fleet) {
  std::map<std::string, const FleetNode*> nodes;
  for (const FleetNode& node : fleet.nodes) nodes.emplace(node.name, &node);
  return nodes;
}

/// By backend.
std::map<std::string, uint64_t> counts_on(const Fleet& fleet, const FleetNode& node) {
  std::map<std::string, uint64_t> counts;
  for (const FleetDevice& device : node.devices) ++counts[fleet.groups[device.group].backend];
  return counts;
}

void find_lost_devices(const Fleet& fleet, FleetNode& node, const Fleet& past,
                       const FleetNode& former) {
  if (std::ranges::count(node.findings, std::optional<std::string>("count"),
                         &FleetFinding::metric) > 0)
    return;
  auto counts = counts_on(fleet, node);
  for (const auto& [backend, before] : counts_on(past, former)) {
    if (counts[backend] >= before) continue;
    node.findings.push_back({.verdict = Health::differs,
                             .reason = "it has " + counted(counts[backend], "device") + " of " +
                                       backend + ", and had " + std::to_string(before) +
                                       " in the baseline",
                             .metric = "count",
                             .value = counts[backend],
                             .baseline = before});
  }
}

/// The ids of the cases that one of its devices has a rate for.
std::set<std::string> measured_on(const Fleet& fleet, const FleetNode& node,
                                  const std::string& device_id) {
  std::set<std::string> ids;
  for (const FleetDevice& device : node.devices) {
    const Group& group = fleet.groups[device.group];
    for (size_t column = 0; fleet.id_of(device) == device_id && column < device.rates.size();
         ++column) {
      if (device.rates[column] > 0) ids.insert(case_id(group, group.columns[column], device.index));
    }
  }
  return ids;
}

/// A whole fleet may go on to another suite. A few nodes that are tested again must repeat every
/// case, or they could leave out the one that they were slow in.
void find_lost_cases(FleetDigest& fleet_digest, size_t place, const Fleet& past,
                     const FleetNode& former) {
  FleetNode& node = fleet_digest.fleet().nodes[place];
  const bool is_retest = fleet_digest.fleet().nodes.size() < past.nodes.size();
  for (const FleetDevice& device : former.devices) {
    const Group& group = past.groups[device.group];
    const auto measured = is_retest ? measured_on(fleet_digest.fleet(), node, past.id_of(device))
                                    : std::set<std::string>();
    for (size_t column = 0; column < device.rates.size(); ++column) {
      if (device.rates[column] <= 0) continue;
      const std::string id = case_id(group, group.columns[column], device.index);
      std::string why = fleet_digest.why_skipped(place, id);
      if (why.empty() && !measured.empty() && !measured.contains(id)) why = "it was not run";
      if (why.empty() || node.has_finding_about(id)) continue;
      node.findings.push_back({Health::differs,
                               "it has no time for this case, and had one in the baseline: " + why,
                               past.id_of(device), id});
    }
  }
}

}  // namespace

Words vanished_hosts(const FleetDigest& fleet_digest, const FleetDigest& past) {
  const DeviceIdentities identities(fleet_digest.fleet(), past.fleet());
  std::set<std::string> former_names;
  for (const FleetNode& node : past.fleet().nodes) former_names.insert(short_name_of(node));
  std::set<std::string> names;
  std::set<std::string> newly_placed;  // The UUIDs on nodes with new names.
  for (const FleetNode& node : fleet_digest.fleet().nodes) {
    names.insert({node.name, short_name_of(node)});
    if (former_names.contains(short_name_of(node))) continue;
    for (const FleetDevice& device : node.devices) {
      if (const auto uuid = identities.unique_uuid(fleet_digest.fleet(), device))
        newly_placed.insert(*uuid);
    }
  }
  const auto is_renamed = [&](const FleetDevice& device) {
    const auto uuid = identities.unique_uuid(past.fleet(), device);
    return uuid && newly_placed.contains(*uuid);
  };
  Words hosts;
  for (const FleetNode& node : past.fleet().nodes) {
    const bool is_named_after_folder = !node.host.empty() && host_of(node) == node.name;
    if (node.devices.empty() ||
        names.contains(is_named_after_folder ? node.name : short_name_of(node)) ||
        std::ranges::any_of(node.devices, is_renamed))
      continue;
    add_once(hosts, host_of(node));
  }
  return hosts;
}

void find_losses(FleetDigest& fleet_digest, const FleetDigest& past) {
  const auto formers = nodes_by_name(past.fleet());
  std::vector<FleetNode>& nodes = fleet_digest.fleet().nodes;
  for (size_t place = 0; place < nodes.size(); ++place) {
    const auto former = formers.find(nodes[place].name);
    if (former == formers.end() || nodes[place].verdict() == Health::missing) continue;
    find_lost_devices(fleet_digest.fleet(), nodes[place], past.fleet(), *former->second);
    find_lost_cases(fleet_digest, place, past.fleet(), *former->second);
  }
}

}  // namespace assay::host
