// A profile as TOML.
#pragma once

#include "host/monitor/profile.hpp"

namespace assay::host {

/// Throws InputError where reading cannot go on; other faults go to `diagnostics`.
Profile read_profile(const std::string& path, const ProfileChoices& choices,
                     Diagnostics& diagnostics);

/// With every key.
std::string toml_of(const Profile& profile);

}  // namespace assay::host
