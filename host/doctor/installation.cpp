#include "host/doctor/installation.hpp"

#include <algorithm>

#include "host/abi/facts.hpp"
#include "host/results/case.hpp"
#include "host/run/worker.hpp"
#include "host/suite/quantity.hpp"
#include "host/suite/suite_file.hpp"
#include "host/system/record.hpp"
#include "host/system/standard_paths.hpp"
#include "host/system/version.hpp"
#include "host/worker/protocol.hpp"

namespace assay::host {
namespace {

void add_plugins(const Discovery& discovery, Findings& findings) {
  const Registry& registry = discovery.registry();
  Words loaded;
  Findings troubles;
  for (const FoundPlugin& plugin : registry.plugins) {
    if (plugin.state == PluginState::loaded) loaded.push_back(plugin.name);
    if (plugin.state == PluginState::refused) {
      troubles.push_back({Severity::fault, "plugin " + plugin.name,
                          plugin.file + ": " + plugin.reason,
                          "install it again, or remove it; `assay plugin check` gives details"});
    } else if (!plugin.reason.empty()) {
      troubles.push_back({Severity::note, "plugin " + plugin.name,
                          plugin.file + ": " + plugin.reason,
                          "remove one of the two, if that is not meant"});
    }
  }
  findings.push_back({Severity::ok, "plugins", join(loaded)});
  findings.insert(findings.end(), troubles.begin(), troubles.end());

  Words missing = discovery.catalogue().core_plugins;
  std::erase_if(missing, [&](const std::string& name) {
    return find_named(registry.plugins, name) != nullptr;
  });
  if (bundled_suites().empty()) missing.emplace_back("the bundled suites");
  if (!missing.empty())
    findings.push_back(
        {Severity::fault, "assay", "it lacks " + join(missing), "install assay again"});
}

Finding examine_device(const BackendOffer& backend, uint64_t index, const Value& facts) {
  const std::string subject = "device " + device_name(backend.name, index);
  try {
    Worker().ask(
        CheckDevice{DeviceCheck::opening, {backend.table, static_cast<uint32_t>(index), facts}},
        std::chrono::minutes(1));
  } catch (const Error& error) {
    return Finding::of(Severity::fault, subject, std::string("it does not open: ") + error.what(),
                       "repair its driver, or your rights to it");
  }
  const auto driver = Facts(facts).driver();
  return {Severity::ok, subject, Facts(facts).name().value_or("") + (driver ? ", " + *driver : "")};
}

void add_backends(Discovery& discovery, Findings& findings) {
  const Catalogue& catalogue = discovery.catalogue();
  const auto severity_without = [&](const std::string& name) {
    return name == catalogue.default_backend ? Severity::fault : Severity::note;
  };
  for (const BackendOffer& backend : discovery.registry().backends) {
    const DeviceList& list = discovery.devices_of(backend);
    if (list.absence) {
      const Severity severity =
          is_fault(list.absence->status) ? Severity::fault : severity_without(backend.name);
      findings.push_back(
          Finding::of(severity, "backend " + backend.name, list.absence->message,
                      "install or repair its driver, if this machine has such a device"));
    }
    for (size_t index = 0; index < list.devices.size(); ++index)
      findings.push_back(examine_device(backend, index, list.devices[index]));
  }
  for (const Catalogue::Known& known : catalogue.backends) {
    if (find_named(discovery.registry().backends, known.name) != nullptr) continue;
    findings.push_back(
        {severity_without(known.name), "backend " + known.name, "it is not installed", known.hint});
  }
}

/// Only for backends that have a device: the others' libraries are of no use here.
void add_libraries(Discovery& discovery, Findings& findings) {
  const Registry& registry = discovery.registry();
  const auto has_device = [&](const std::string& name) {
    const BackendOffer* backend = find_named(registry.backends, name);
    return backend != nullptr && !discovery.devices_of(*backend).absence;
  };
  Words seen;
  for (const SolutionOffer& solution : registry.solutions) {
    const auto serves = [&](const BackendOffer& backend) {
      return solution.runs_on(backend) && has_device(backend.name);
    };
    if (std::ranges::none_of(registry.backends, serves) ||
        !add_once(seen, solution.table.file + solution.name))
      continue;
    try {
      if (const Value library = discovery.library_of(solution); !library.is_null())
        findings.push_back({Severity::ok, "solution " + solution.name, spell(library)});
    } catch (const Error& error) {
      const Severity severity =
          status_for(error.status()) == Status::skipped ? Severity::note : Severity::fault;
      findings.push_back(Finding::of(severity, "solution " + solution.name, error.what(),
                                     "install its library again"));
    }
  }
  for (const Catalogue::Known& known : discovery.catalogue().solutions) {
    if (find_named(registry.solutions, known.name) != nullptr ||
        std::ranges::none_of(known.backends, has_device))
      continue;
    findings.push_back(
        {Severity::note, "solution " + known.name, "it is not installed", known.hint});
  }
}

}  // namespace

Findings examine_installation(Discovery& discovery) {
  Findings findings{{Severity::ok, "assay", std::string(version) + ", " + executable_path()}};
  add_plugins(discovery, findings);
  add_backends(discovery, findings);
  add_libraries(discovery, findings);
  return findings;
}

}  // namespace assay::host
