#include "host/fleet/device_identity.hpp"

#include <map>

#include <fmt/core.h>

#include "host/abi/facts.hpp"
#include "host/fleet/fleet_digest.hpp"
#include "host/fleet/hostlist.hpp"

namespace assay::host {
namespace {

std::optional<std::string> uuid_with_backend(const Fleet& fleet, const FleetDevice& device) {
  const auto uuid = Facts(device.facts).uuid();
  if (!uuid) return std::nullopt;
  return fleet.groups[device.group].backend + " " + *uuid;
}

/// Each with the host of each device that has it.
std::map<std::string, Words> shared_uuids(const Fleet& fleet) {
  std::map<std::string, Words> hosts;
  for (const FleetNode& node : fleet.nodes) {
    for (const FleetDevice& device : node.devices) {
      if (const auto uuid = uuid_with_backend(fleet, device)) hosts[*uuid].push_back(host_of(node));
    }
  }
  std::erase_if(hosts, [](const auto& each) { return each.second.size() < 2; });
  return hosts;
}

}  // namespace

DeviceIdentities::DeviceIdentities(const Fleet& fleet, const Fleet& past) {
  for (const Fleet* each : {&fleet, &past}) {
    for (const auto& [uuid, hosts] : shared_uuids(*each)) shared_.insert(uuid);
  }
}

std::optional<std::string> DeviceIdentities::unique_uuid(const Fleet& fleet,
                                                         const FleetDevice& device) const {
  const auto uuid = uuid_with_backend(fleet, device);
  return uuid && !shared_.contains(*uuid) ? uuid : std::nullopt;
}

std::string DeviceIdentities::of(const Fleet& fleet, const FleetNode& node,
                                 const FleetDevice& device) const {
  return unique_uuid(fleet, device).value_or(node.name + " " + fleet.id_of(device));
}

void note_shared_uuids(Fleet& fleet) {
  const auto shared = shared_uuids(fleet);
  if (shared.empty()) return;
  std::set<std::string> all;
  for (const auto& [uuid, hosts] : shared) all.insert(hosts.begin(), hosts.end());
  fleet.notes.push_back(fmt::format(
      "Devices of {} share {} ({}{}), so they are told apart by node and index. Either their "
      "driver's UUIDs are not unique, or one machine ran under several names.",
      compress_hostlist({all.begin(), all.end()}), counted(shared.size(), "UUID"),
      shared.begin()->first, shared.size() > 1 ? ", ..." : ""));
}

}  // namespace assay::host
