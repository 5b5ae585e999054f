#include "host/cli/manual.hpp"
#include "host/installation/listings.hpp"
#include "host/installation/plugin_project.hpp"
#include "host/monitor/profile_store.hpp"
#include "host/run/discovery.hpp"
#include "host/suite/settings.hpp"
#include "host/suite/suite_file.hpp"
#include "host/system/files.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

Words stems_of(Words files) {
  for (std::string& file : files) file = stem_of(file);
  return files;
}

Words values_of(const OptionHelp& option, const CommandHelp& command) {
  const std::string& name = option.name;
  if (name == "SUITE") {
    Words suites = stems_of(named_suites());
    for (const std::string& file : files_in(".", ".yaml")) suites.push_back(name_in(file));
    return suites;
  }
  if (name == "WHAT") return listable();
  if (name == "--preset") return preset_names();
  if (name == "--log-level") return all_names<LogLevel>();
  if (name == "--profile" || (name == "NAME" && command.name != "new"))
    return stems_of(stored_profile_files());
  if (name == "--format" && option.value == "NAME") return {"table", "json"};
  if (name == "ROLE") return project_roles;
  if (name == "--lang") return {"c", "c++"};
  if (!contains({"--backend", "--workload", "--solution", "--format"}, name)) return {};
  const Discovery discovery(search_path({}));
  const Registry& registry = discovery.registry();
  if (name == "--backend") return names_of_each(registry.backends);
  if (name == "--workload") return names_of_each(registry.workloads);
  return name == "--solution" ? names_of_each(registry.solutions)
                              : names_of_each(registry.reporters);
}

Words candidates_for(const CommandHelp& command, const Words& words, size_t first) {
  const size_t last = words.size() - 1;
  if (const CommandHelp* inner =
          first < last ? find_named(command.commands, words[first]) : nullptr)
    return candidates_for(*inner, words, first + 1);
  const OptionHelp* before = last > first && words[last - 1].starts_with('-')
                                 ? find_named(command.options, words[last - 1])
                                 : nullptr;
  if (before != nullptr && !before->value.empty()) return values_of(*before, command);
  if (words.back().starts_with('-')) return names_of_each(command.options);
  if (!command.commands.empty()) return names_of_each(command.commands);
  size_t given = 0;
  for (size_t at = first; at < last; ++at) {
    if (!words[at].starts_with('-')) ++given;
    const OptionHelp* option =
        words[at].starts_with('-') ? find_named(command.options, words[at]) : nullptr;
    if (option != nullptr && !option->value.empty()) ++at;
  }
  for (const OptionHelp& each : command.options) {
    if (!each.name.starts_with('-') && given-- == 0) return values_of(each, command);
  }
  return {};
}

}  // namespace

Words completions(const CommandHelp& program, Words words) {
  // bash makes three words of --option=value.
  if (!words.empty() && words.back() == "=") words.emplace_back();
  std::erase(words, "=");
  if (words.empty()) return {};
  Words candidates = candidates_for(program, words, 0);
  std::erase_if(candidates,
                [&](const std::string& each) { return !each.starts_with(words.back()); });
  return candidates;
}

}  // namespace assay::host
