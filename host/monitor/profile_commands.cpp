#include "host/monitor/profile_commands.hpp"

#include <unistd.h>

#include "host/monitor/profile_store.hpp"
#include "host/monitor/profile_toml.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/files.hpp"

namespace assay::host {

void save_profile(Context& context, const std::string& name, const Words& assignments) {
  const ProfileChoices choices(context.discovery());
  const std::string file = profile_file(name);
  Profile profile =
      exists(file) ? read_profile(file, choices, context.diagnostics) : choices.defaults();
  profile.name = name;
  set_keys(profile, assignments, choices, context.diagnostics);
  if (profile.name != name)
    context.diagnostics.error(Position::of("--set"), "the name is the argument of save");
  context.end_checks();
  log(LogLevel::normal, "saved in " + store_profile(profile, choices));
}

void import_profile(Context& context, const std::string& source, bool replaces) {
  const ProfileChoices choices(context.discovery());
  const Profile profile = read_profile(source, choices, context.diagnostics);
  context.diagnostics.require_none();
  const std::string file = profile_file(profile.name);
  if (exists(file) && !replaces && try_read_file(file) != toml_like(source, profile, choices) &&
      try_read_file(file) != toml_of(profile)) {
    context.diagnostics.error(Position::of(source), "another profile " + in_quotes(profile.name) +
                                                        " is stored already; --force replaces it");
  }
  context.end_checks();
  log(LogLevel::normal, "saved in " + store_profile(profile, choices, source));
}

void show_profile(Context& context, const std::string& name_or_file) {
  const Profile profile =
      load_profile(name_or_file, ProfileChoices(context.discovery()), context.diagnostics);
  context.end_checks();
  print(toml_of(profile));
}

Printout list_profiles(Context& context) {
  const ProfileChoices choices(context.discovery());
  std::vector<Words> rows{{"profile", "backend", "workload", "intensity", "description"}};
  Value::List objects;
  for (const std::string& file : stored_profile_files()) {
    try {
      Diagnostics diagnostics;
      const Profile profile = read_profile(file, choices, diagnostics);
      diagnostics.require_none();
      const std::string name = profile_file(profile.name) == file ? profile.name : stem_of(file);
      rows.push_back({name, profile.backend, profile.workload, spell(profile.load_intensity),
                      profile.description});
      objects.emplace_back(
          Value::Map{{"name", name}, {"description", profile.description}, {"file", file}});
    } catch (const InputError& error) {
      rows.push_back({stem_of(file), "-", "-", "-", error.what()});
      objects.emplace_back(
          Value::Map{{"name", stem_of(file)}, {"error", error.what()}, {"file", file}});
    }
  }
  return {rows, objects};
}

void delete_profile(const std::string& name) {
  const std::string file = stored_profile_file(name);
  if (unlink(file.c_str()) != 0) fail_system("cannot delete " + file);
}

}  // namespace assay::host
