// Errors that fail no case, but mark a device: those that its link corrected, and bad memory.
#pragma once

#include "host/results/fleet.hpp"

namespace assay::host {

/// The readings of a result's `sensors` whose unit is errors.
Value error_readings_in(const Value& sensors);

/// Adds a case's error readings to its device. A gauge above 0 is a fault that still holds.
void note_error_readings(const Value& readings, const std::string& device_id, FleetDevice& device,
                         FleetNode& node);

/// A device whose counter rose far more than like devices' differs. Any other rise gets a note.
void judge_error_counts(Fleet& fleet);

}  // namespace assay::host
