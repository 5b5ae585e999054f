#include "host/installation/plugin_project.hpp"

#include <algorithm>

#include "host/system/files.hpp"
#include "host/system/standard_paths.hpp"

namespace assay::host {
namespace {

using Replacements = std::vector<std::pair<std::string, std::string>>;

/// In one pass, so that what is put in is not replaced again.
std::string filled(std::string_view text, const Replacements& replacements) {
  std::string whole;
  while (!text.empty()) {
    const auto found = std::ranges::find_if(
        replacements, [&](const auto& each) { return text.starts_with(each.first); });
    whole += found != replacements.end() ? found->second : text.substr(0, 1);
    text.remove_prefix(found != replacements.end() ? found->first.size() : 1);
  }
  return whole;
}

void copy_template(const std::string& from, const std::string& to,
                   const Replacements& replacements) {
  make_folder(to);
  for (const std::string& path : files_in(from, "")) {
    const std::string copy = to + "/" + filled(name_in(path), replacements);
    if (is_folder(path)) {
      copy_template(path, copy, replacements);
    } else {
      write_file_atomically(copy, filled(read_file(path), replacements));
    }
  }
}

/// It names a Debian package too.
bool is_project_name(const std::string& name) {
  return !name.empty() && name[0] >= 'a' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
}

bool is_installed(const Registry& registry, const std::string& role, const std::string& name) {
  const auto has = [&](const auto& all) { return find_named(all, name) != nullptr; };
  return has(registry.plugins) || (role == "backend" && has(registry.backends)) ||
         (role == "device" && (has(registry.backends) || has(registry.sensors))) ||
         (role == "workload" && has(registry.workloads)) ||
         (role == "solution" && has(registry.solutions)) ||
         (role == "reporter" && has(registry.reporters));
}

}  // namespace

void write_plugin_project(Context& context, const PluginProject& project) {
  const std::string role = lower(project.role);
  const std::string language = lower(project.language);
  const std::string& folder = project.folder;
  const std::string name = name_in(folder.substr(0, folder.find_last_not_of('/') + 1));
  Diagnostics& diagnostics = context.diagnostics;
  if (!contains(project_roles, role))
    diagnostics.error({}, unknown_name("role", project.role, project_roles));
  if (!contains({"c", "c++", "cpp"}, language))
    diagnostics.error(Position::of("--lang"), unknown_name("language", language, {"c", "c++"}));
  if (!is_project_name(name))
    diagnostics.error(
        {}, "a plugin's name has lower-case letters, digits, _ and -, and starts with a letter; " +
                in_quotes(name) + " does not");
  if (exists(folder) && (!is_folder(folder) || !files_in(folder, "").empty()))
    diagnostics.error({},
                      in_quotes(folder) + " is there already; choose another name, or remove it");
  if (is_installed(context.discovery().registry(), role, name))
    diagnostics.error(
        {}, "a new " + in_quotes(name) + " would hide the installed one; choose another name");
  diagnostics.require_none();

  const std::string templates = installed_data_folder() + "/templates";
  if (!is_folder(templates))
    throw Failed("there is no " + templates + "; install the package assay-dev");
  const std::string extension = language == "c" ? "c" : "cpp";
  const Replacements replacements{
      {"@NAME@", name},
      {"@ROLE@", role},
      {"@LANGUAGE@", language == "c" ? "C" : "CXX"},
      {"@LANGUAGES@", language == "c" ? "C" : "C CXX"},
      {"@EXTENSION@", extension},
      {"@SOURCE@", "plugin." + extension},
      {"@PREFIX@", filled(installed_prefix(), {{"\\", "\\\\"}, {"\"", "\\\""}, {"$", "\\$"}})}};
  copy_template(path_from(templates, role == "device" ? role : "project"), folder, replacements);
  copy_template(path_from(templates, role + "-" + extension), folder, replacements);
  log(LogLevel::normal, "wrote " + folder + "; its README.md says how to build, check and run it");
}

}  // namespace assay::host
