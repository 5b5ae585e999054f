// A profile as TOML.
#pragma once

#include "host/monitor/profile.hpp"

namespace assay::host {

/// Throws InputError where reading cannot go on; other faults go to `diagnostics`.
Profile read_profile(const std::string& path, const ProfileChoices& choices,
                     Diagnostics& diagnostics);

/// With every key that has a value.
std::string toml_of(const Profile& profile);
/// The text of the file at `path`, comments included, with the values changed that `profile` has
/// otherwise. If that file is absent or no valid profile, it is `toml_of`.
std::string toml_like(const std::string& path, const Profile& profile,
                      const ProfileChoices& choices);

}  // namespace assay::host
