#include "host/registry/registry.hpp"

#include <algorithm>

#include "host/suite/diagnostics.hpp"
#include "host/system/files.hpp"
#include "host/system/input_files.hpp"
#include "host/system/standard_paths.hpp"

namespace assay::host {
namespace {

bool is_same(const Offer& one, const Offer& other) { return one.name == other.name; }
bool is_same(const SolutionOffer& one, const SolutionOffer& other) {
  return one.name == other.name && one.workload == other.workload && one.backend == other.backend &&
         one.language == other.language;
}

template <class Offered>
void take_new(std::vector<Offered>& offers, std::vector<Offered>& to, FoundPlugin& plugin) {
  for (Offered& offer : offers) {
    const auto earlier = std::find_if(to.begin(), to.end(),
                                      [&](const Offered& each) { return is_same(each, offer); });
    if (earlier == to.end()) {
      to.push_back(std::move(offer));
    } else {
      if (!plugin.reason.empty()) plugin.reason += "; ";
      plugin.reason += "its " + in_quotes(offer.name) + " is shadowed by " + earlier->table.file;
      add_once(plugin.shadowed_by, earlier->table.file);
    }
  }
}

}  // namespace

Words search_path(Words folders) {
  for (const std::string& folder : folders) {
    if (!is_folder(folder)) {
      throw InputError(Position::of("--plugin-path"), "there is no folder " + in_quotes(folder));
    }
  }

  for (const std::string& folder : split(environment("ASSAY_PLUGIN_PATH").value_or(""), ':')) {
    if (!folder.empty()) folders.push_back(folder);
  }
  if (const auto data = user_data_folder()) folders.push_back(*data + "/plugins");
  folders.push_back(installed_plugin_folder());
  return folders;
}

Words plugin_files(const Words& folders) {
  Words searched;
  Words files;
  for (const std::string& folder : folders) {
    if (!add_once(searched, real_path(folder))) continue;
    for (std::string& file : files_in(searched.back(), ".so")) files.push_back(std::move(file));
  }
  return files;
}

void Registry::add(const std::string& file, PluginOffers offers) {
  note_input_file(file, "a plugin");
  FoundPlugin found{offers.name, offers.version, file, PluginState::loaded, ""};
  const auto earlier = std::find_if(plugins.begin(), plugins.end(), [&](const FoundPlugin& each) {
    return each.state == PluginState::loaded && each.name == found.name;
  });
  if (earlier != plugins.end()) {
    found.state = PluginState::shadowed;
    found.reason = earlier->file + " has the same name, and comes first";
    found.shadowed_by = {earlier->file};
  } else {
    take_new(offers.backends, backends, found);
    take_new(offers.workloads, workloads, found);
    take_new(offers.solutions, solutions, found);
    take_new(offers.reporters, reporters, found);
    take_new(offers.definers, definers, found);
    take_new(offers.sensors, sensors, found);
    take_new(offers.importers, importers, found);
  }
  plugins.push_back(std::move(found));
}

void Registry::refuse(const std::string& file, const std::string& reason) {
  plugins.push_back({stem_of(file), "", file, PluginState::refused, reason});
}

std::vector<const SolutionOffer*> Registry::solutions_for(const std::string& workload,
                                                          const BackendOffer& backend) const {
  std::vector<const SolutionOffer*> fitting;
  Words names;
  for (const SolutionOffer& solution : solutions) {
    if (solution.workload != workload || !solution.runs_on(backend)) continue;
    if (add_once(names, solution.name)) fitting.push_back(&solution);
  }
  return fitting;
}

Words Registry::fact_names() const {
  Words names = standard_facts();
  for (const BackendOffer& backend : backends) {
    for (const FieldSpec& fact : backend.facts) add_once(names, fact.name);
  }
  return names;
}

}  // namespace assay::host
