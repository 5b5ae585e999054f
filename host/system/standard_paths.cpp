#include "host/system/standard_paths.hpp"

#include "common/files.hpp"
#include "host/system/platform.hpp"

namespace assay::host {
namespace {

std::optional<std::string> user_folder(const char* variable, const char* within_home) {
  if (const auto base = environment(variable); base && base->starts_with('/')) {
    return *base + "/assay";
  }
  if (const auto home = environment("HOME"); home && home->starts_with('/')) {
    return *home + within_home + "/assay";
  }
  return std::nullopt;
}

}  // namespace

std::string executable_path() { return real_path(running_executable()); }
std::string installed_prefix() { return folder_of(folder_of(executable_path())); }
std::string installed_plugin_folder() { return installed_prefix() + "/lib/assay/plugins"; }
std::string installed_data_folder() { return installed_prefix() + "/share/assay"; }

std::optional<std::string> user_data_folder() {
  return user_folder("XDG_DATA_HOME", "/.local/share");
}
std::optional<std::string> user_cache_folder() { return user_folder("XDG_CACHE_HOME", "/.cache"); }
std::optional<std::string> user_config_folder() {
  return user_folder("XDG_CONFIG_HOME", "/.config");
}

}  // namespace assay::host
