#include "host/installation/listings.hpp"

#include <array>
#include <map>

#include "common/text.hpp"
#include "host/measure/method.hpp"
#include "host/plan/targets.hpp"
#include "host/results/run_header.hpp"
#include "host/suite/quantity.hpp"
#include "host/suite/suite_file.hpp"
#include "host/system/files.hpp"
#include "host/system/log.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

using Backends = std::vector<const BackendOffer*>;

/// The same things twice: as rows for people, under a heading, and as objects for programs.
struct Listing {
  std::vector<Words> rows;
  Value::List objects{};
};

std::string type_of(const FieldSpec& field) {
  constexpr std::array types{"integer", "real", "bool", "choice", "text", "peer"};
  return field.type < types.size() ? types.at(field.type) : "text";
}

Value describe(const FieldSpecs& schema) {
  Value::List fields;
  for (const FieldSpec& field : schema) {
    Value described =
        Value::Map{{"name", field.name}, {"type", type_of(field)}, {"help", field.help}};
    if (field.fallback) described.set("default", *field.fallback);
    if (!field.unit.empty()) described.set("unit", field.unit);
    if (!field.choices.empty()) described.set("choices", to_value(field.choices));
    if (field.minimum) described.set("minimum", *field.minimum);
    if (field.maximum) described.set("maximum", *field.maximum);
    fields.push_back(std::move(described));
  }
  return fields;
}

std::string explain(const FieldSpec& field) {
  Words notes;
  if (!field.choices.empty()) notes.push_back(join(field.choices));
  if (field.fallback) notes.push_back("default " + *field.fallback);
  return notes.empty() ? field.help : field.help + " (" + join(notes, "; ") + ")";
}

Listing list_devices(Discovery& discovery, const Backends& backends) {
  Listing listing{{Words{"device", "kind", "memory", "units", "name"}}};
  for (const BackendOffer* backend : backends) {
    uint64_t index = 0;
    for (const Value& all : discovery.devices_of(*backend).devices) {
      const RunDevice device{device_name(backend->name, index), backend->name, index, all};
      ++index;
      const Facts facts(all);
      listing.objects.push_back(to_value(device));
      const auto bytes = facts.memory_bytes();
      listing.rows.push_back({device.id, facts.kind().value_or(""),
                              bytes ? bytes_text(*bytes) : "-", spell(all["compute_units"]),
                              device.name()});
    }
  }
  return listing;
}

Listing list_backends(Discovery& discovery, const Backends& backends) {
  Listing listing{{Words{"backend", "devices", "about"}}};
  for (const BackendOffer* backend : backends) {
    const DeviceList& list = discovery.devices_of(*backend);
    const std::string reason = list.absence ? list.absence->message : "";
    Words timers = backend->timers;
    timers.emplace_back(wall_timer);
    listing.rows.push_back({backend->name, std::to_string(list.devices.size()),
                            backend->help + (list.absence ? "\nunavailable: " + reason : "")});
    listing.objects.emplace_back(Value::Map{{"name", backend->name},
                                            {"help", backend->help},
                                            {"available", !list.absence},
                                            {"reason", reason},
                                            {"devices", list.devices.size()},
                                            {"timers", to_value(timers)},
                                            {"languages", to_value(backend->languages)},
                                            {"counters", describe(backend->counters)},
                                            {"facts", describe(backend->facts)}});
  }
  if (backends.size() < discovery.registry().backends.size()) return listing;
  for (const Catalogue::Known& known : discovery.catalogue().backends) {
    if (find_named(discovery.registry().backends, known.name) != nullptr) continue;
    const std::string reason = "not installed: " + known.hint;
    listing.rows.push_back({known.name, "0", reason});
    listing.objects.emplace_back(Value::Map{{"name", known.name},
                                            {"available", false},
                                            {"reason", reason},
                                            {"devices", 0},
                                            {"help", ""},
                                            {"timers", Value::List{}},
                                            {"languages", Value::List{}},
                                            {"counters", Value::List{}},
                                            {"facts", Value::List{}}});
  }
  return listing;
}

Listing list_workloads(Discovery& discovery, const Backends& /*backends*/) {
  Listing listing{{Words{"workload", "about, and its parameters"}}};
  for (const WorkloadOffer& workload : discovery.registry().workloads) {
    listing.rows.push_back({workload.name, workload.help});
    for (const FieldSpec& field : workload.params)
      listing.rows.push_back({"  " + field.name, explain(field)});
    listing.objects.emplace_back(Value::Map{{"name", workload.name},
                                            {"help", workload.help},
                                            {"params", describe(workload.params)},
                                            {"metrics", describe(workload.metrics)}});
  }
  return listing;
}

void add_solution(Listing& listing, Discovery& discovery, const SolutionOffer& solution,
                  const Words& runs_on) {
  Value object = Value::Map{{"name", solution.name},
                            {"workload", solution.workload},
                            {"backends", to_value(runs_on)},
                            {"help", solution.help},
                            {"metrics", describe(solution.metrics)},
                            {"available", true}};
  std::string about = solution.help;
  try {
    object.set("library", discovery.library_of(solution));
    if (object.has("library")) about += "\n" + spell(object["library"]);
  } catch (const Error& error) {
    object.set("available", false);
    object.set("reason", error.what());
    about += std::string("\nunavailable: ") + error.what();
  }
  listing.rows.push_back({solution.workload, solution.name, join(runs_on, " "), about});
  listing.objects.push_back(std::move(object));
}

Listing list_solutions(Discovery& discovery, const Backends& backends) {
  Listing listing{{Words{"workload", "solution", "backends", "about"}}};
  for (const WorkloadOffer& workload : discovery.registry().workloads) {
    for (const SolutionOffer& solution : discovery.registry().solutions) {
      Words runs_on;
      for (const BackendOffer* backend : backends) {
        if (solution.workload == workload.name && solution.runs_on(*backend))
          runs_on.push_back(backend->name);
      }
      if (!runs_on.empty()) add_solution(listing, discovery, solution, runs_on);
    }
  }
  return listing;
}

Listing list_reporters(Discovery& discovery, const Backends& /*backends*/) {
  Listing listing{{Words{"reporter", "about, and its options"}}};
  for (const ReporterOffer& reporter : discovery.registry().reporters) {
    listing.rows.push_back({reporter.name, reporter.help});
    for (const FieldSpec& field : reporter.options)
      listing.rows.push_back({"  " + field.name, explain(field)});
    listing.objects.emplace_back(Value::Map{{"name", reporter.name},
                                            {"help", reporter.help},
                                            {"kinds", to_value(reporter.kinds)},
                                            {"options", describe(reporter.options)}});
  }
  return listing;
}

Listing list_sensors(Discovery& discovery, const Backends& /*backends*/) {
  Listing listing{{Words{"sensors", "about, and its own readings"}}};
  for (const SensorsOffer& sensors : discovery.registry().sensors) {
    listing.rows.push_back({sensors.name, sensors.help});
    for (const FieldSpec& field : sensors.readings)
      listing.rows.push_back(
          {"  " + field.name, field.help + (field.unit.empty() ? "" : " (" + field.unit + ")")});
    listing.objects.emplace_back(Value::Map{
        {"name", sensors.name}, {"help", sensors.help}, {"readings", describe(sensors.readings)}});
  }
  return listing;
}

Listing list_importers(Discovery& discovery, const Backends& /*backends*/) {
  Listing listing{{Words{"importer", "reads"}}};
  for (const ImporterOffer& importer : discovery.registry().importers) {
    listing.rows.push_back({importer.name, importer.help});
    listing.objects.emplace_back(Value::Map{{"name", importer.name}, {"help", importer.help}});
  }
  return listing;
}

Listing list_plugins(Discovery& discovery, const Backends& /*backends*/) {
  Listing listing{{Words{"plugin", "version", "status", "file"}}};
  for (const FoundPlugin& plugin : discovery.registry().plugins) {
    listing.rows.push_back(
        {plugin.name, plugin.version, name_of(plugin.state), plugin.file + "\n" + plugin.reason});
    listing.objects.emplace_back(Value::Map{{"name", plugin.name},
                                            {"version", plugin.version},
                                            {"file", plugin.file},
                                            {"status", name_of(plugin.state)},
                                            {"reason", plugin.reason}});
  }
  return listing;
}

/// One plugin's broken suite does not hide the others.
std::string description_of(const std::string& suite_file) {
  try {
    Diagnostics diagnostics;
    const NodePtr top = load_suite_tree(suite_file, diagnostics);
    const Node::Member* member = top->find("description");
    return member != nullptr ? member->value->text : "";
  } catch (const InputError& fault) {
    return std::string("it does not load: ") + fault.what();
  }
}

Listing list_suites(Discovery& /*discovery*/, const Backends& /*backends*/) {
  Listing listing{{Words{"suite", "about"}}};
  std::map<std::string, std::string> files_by_name;
  for (const std::string& file : named_suites()) {
    const auto [first, is_first] = files_by_name.emplace(stem_of(file), file);
    if (!is_first) {
      log(LogLevel::terse,
          file + ": warning: " + first->second + " has the same name, and comes first");
      continue;
    }
    const std::string description = description_of(file);
    listing.rows.push_back({stem_of(file), description});
    listing.objects.emplace_back(
        Value::Map{{"name", stem_of(file)}, {"description", description}, {"file", file}});
  }
  return listing;
}

struct Lister {
  std::string name;
  Listing (*list)(Discovery& discovery, const Backends& backends);
};

const std::vector<Lister> listers{
    {"devices", list_devices},     {"backends", list_backends},   {"workloads", list_workloads},
    {"solutions", list_solutions}, {"reporters", list_reporters}, {"sensors", list_sensors},
    {"importers", list_importers}, {"plugins", list_plugins},     {"suites", list_suites}};

Backends backends_among(const Words& written, Discovery& discovery) {
  Diagnostics diagnostics;
  Words names;
  for (const std::string& each : written) {
    if (lower(each) == "all") return backends_among({}, discovery);
    diagnostics.attempt(Position::of("--backend"),
                        [&] { names.push_back(backend_called(each, discovery.inventory(false))); });
  }
  diagnostics.require_none();
  Backends backends;
  for (const BackendOffer& backend : discovery.registry().backends) {
    if (names.empty() || contains(names, backend.name)) backends.push_back(&backend);
  }
  return backends;
}

}  // namespace

Words listable() { return names_of_each(listers); }

Printout list_installed(Context& context, const std::string& what, const Words& backends) {
  const Lister* lister = find_named(listers, lower(what));
  if (lister == nullptr) throw InputError({}, unknown_name("list", what, listable()));
  Listing listing =
      lister->list(context.discovery(), backends_among(backends, context.discovery()));
  return {std::move(listing.rows), std::move(listing.objects)};
}

}  // namespace assay::host
