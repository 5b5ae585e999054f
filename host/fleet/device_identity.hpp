// Which UUIDs tell devices apart. Some drivers make them of the model or the slot, and so give
// every machine the same ones.
#pragma once

#include <set>

#include "host/results/fleet.hpp"

namespace assay::host {

/// Knows the devices of a fleet and of its baseline.
class DeviceIdentities {
 public:
  DeviceIdentities(const Fleet& fleet, const Fleet& past);

  /// With its backend. Nothing if it has none, or if two devices of either fleet have it.
  std::optional<std::string> unique_uuid(const Fleet& fleet, const FleetDevice& device) const;
  /// That, or else its node and its id.
  std::string of(const Fleet& fleet, const FleetNode& node, const FleetDevice& device) const;

 private:
  std::set<std::string> shared_;
};

/// Adds a note if several devices have one UUID.
void note_shared_uuids(Fleet& fleet);

}  // namespace assay::host
