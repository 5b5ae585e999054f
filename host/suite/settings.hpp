// The keys that say where and how to measure.
#pragma once

#include "host/suite/layers.hpp"
#include "host/suite/suite.hpp"

namespace assay::host {

/// The top level and each entry may both have these.
const Words& settings_keys();

Settings read_settings(const Layers& layers);

Words preset_names();
/// The keys that a preset stands for. Throws Invalid for an unknown name.
NodePtr preset_named(std::string_view name);

/// As the keys of an entry that would give these settings whatever lay beneath it.
Value settings_to_value(const Settings& settings);

}  // namespace assay::host
