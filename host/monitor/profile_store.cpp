#include "host/monitor/profile_store.hpp"

#include "common/hash.hpp"
#include "host/monitor/profile_toml.hpp"
#include "host/system/files.hpp"
#include "host/system/standard_paths.hpp"

namespace assay::host {
namespace {

constexpr std::string_view extension = ".toml";

std::string profile_folder() {
  const auto folder = user_config_folder();
  if (!folder) throw Failed("there is no folder for profiles; set HOME or XDG_CONFIG_HOME");
  return *folder + "/profiles";
}

}  // namespace

std::string profile_file(const std::string& name) {
  Diagnostics diagnostics;
  diagnostics.attempt({}, [&] { check_profile_name(name); });
  diagnostics.require_none();
  // 64 letters of four bytes each are too many for a file's name: a hash stands for the last ones.
  constexpr size_t most_whole_bytes = 200;
  std::string stem = name;
  if (name.size() > 250) stem = name.substr(0, most_whole_bytes) + "~" + fnv1a_text(name);
  return profile_folder() + "/" + stem + std::string(extension);
}

std::string stored_profile_file(const std::string& name) {
  std::string file = profile_file(name);
  if (exists(file)) return file;
  Words known;
  for (const std::string& each : stored_profile_files()) known.push_back(stem_of(each));
  throw InputError({}, unknown_name("profile", name, known));
}

Words stored_profile_files() { return files_in(profile_folder(), extension); }

Profile load_profile(const std::string& name_or_file, const ProfileChoices& choices,
                     Diagnostics& diagnostics) {
  const bool is_path = name_or_file.find_first_of("./") != std::string::npos ||
                       (is_file(name_or_file) && !exists(profile_file(name_or_file)));
  return read_profile(is_path ? name_or_file : stored_profile_file(name_or_file), choices,
                      diagnostics);
}

std::string store_profile(const Profile& profile, const ProfileChoices& choices,
                          const std::string& imported) {
  std::string file = profile_file(profile.name);
  make_folder(folder_of(file), /*is_private=*/true);
  write_file_atomically(file, toml_like(imported.empty() ? file : imported, profile, choices));
  return file;
}

Profile chosen_profile(const ProfileArguments& arguments, double default_intensity,
                       const Discovery& discovery, Diagnostics& diagnostics) {
  const ProfileChoices choices(discovery);
  Profile profile = choices.defaults();
  profile.load_intensity = default_intensity;
  if (!arguments.name_or_file.empty())
    profile = load_profile(arguments.name_or_file, choices, diagnostics);
  const auto take_flag = [&](const char* flag, const char* key, const std::string& text) {
    if (!text.empty()) set_key(profile, key, text, Position::of(flag), choices, diagnostics);
  };
  take_flag("--backend", "backend", arguments.backend);
  take_flag("--workload", "workload", arguments.workload);
  take_flag("--duration", "duration", arguments.duration);
  take_flag("--max-temperature", "max_temperature_c", arguments.max_temperature);
  set_keys(profile, arguments.assignments, choices, diagnostics);
  take_flag("--device", "devices", join(arguments.devices, ","));
  return profile;
}

}  // namespace assay::host
