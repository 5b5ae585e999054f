// Where this installation and this user keep things.
#pragma once

#include <optional>
#include <string>

#include "common/files.hpp"

namespace assay::host {

std::string executable_path();
/// These are found from the executable, so an installation can be moved.
std::string installed_prefix();
std::string installed_plugin_folder();
std::string installed_data_folder();

/// By the XDG rules. Nothing for a user without a home.
std::optional<std::string> user_data_folder();
std::optional<std::string> user_cache_folder();
std::optional<std::string> user_config_folder();

}  // namespace assay::host
