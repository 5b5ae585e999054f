// The user's saved profiles: a file for each, in assay/profiles of the XDG config folder.
#pragma once

#include "host/monitor/profile.hpp"

namespace assay::host {

/// The file that has, or would have, that profile. Throws InputError for a name that breaks the
/// rule.
std::string profile_file(const std::string& name);
/// The same, but it must be there.
std::string stored_profile_file(const std::string& name);
Words stored_profile_files();

/// The stored one of that name, or else the one in that file. Throws InputError.
Profile load_profile(const std::string& name_or_file, const ProfileChoices& choices,
                     Diagnostics& diagnostics);

/// The file is replaced whole, or not at all. It keeps its comments and its layout, or takes those
/// of the file `imported`. Returns its path, and throws Failed.
std::string store_profile(const Profile& profile, const ProfileChoices& choices,
                          const std::string& imported = "");

/// What the command lines of `top` and `load` share.
struct ProfileArguments {
  std::string name_or_file;
  std::string backend;
  std::string workload;
  Words assignments;
  std::string max_temperature;
  std::string duration;
  Words devices;
};

/// The profile that they name, or else the defaults; with their keys laid over it.
Profile chosen_profile(const ProfileArguments& arguments, double default_intensity,
                       const Discovery& discovery, Diagnostics& diagnostics);

}  // namespace assay::host
