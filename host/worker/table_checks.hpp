// Checks of a plugin's tables, for `plugin check`. Each throws Wrong for what breaks its rule.
#pragma once

#include "host/registry/loader.hpp"

namespace assay::host {

/// Reads the plugin's structs as they lie, before the loader has made them whole.
void check_sizes(const std::string& file);

/// It has no table for a role that it cannot know.
void check_roles(const std::string& file);

/// Inputs depend on the seed, and not on the pieces that they are made in.
void check_inputs(const assay_workload& workload, const Value& params);

/// It says "unsupported" to a device that is not its own.
void check_refuses_foreign(const assay_sensors& sensors);
/// It refuses a key that it cannot know.
void check_refuses_foreign(const assay_definer& definer);

/// They give numbers that are standard or declared, and no counter falls. Throws Unsupported if
/// they do not watch that device.
void check_readings(const assay_sensors& sensors, const Value& facts);

}  // namespace assay::host
