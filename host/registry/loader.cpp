#include "host/registry/loader.hpp"

#include <algorithm>
#include <cfenv>
#include <map>
#include <memory>

#include <boost/dll/shared_library.hpp>

#include <assay/code_report.h>
#include <assay/error.hpp>

#include "common/words.hpp"
#include "host/registry/services.hpp"
#include "host/results/serial.hpp"
#include "host/system/log.hpp"
#include "host/system/platform.hpp"

namespace assay::host {
namespace {

constexpr const char* entry_symbol = "assay_plugin_entry";
constexpr uint32_t most_tables = 10'000;

/// A required field's name, and whether it is set.
using Required = std::vector<std::pair<const char*, bool>>;

Required required_of(const assay_backend& it) {
  return {{"list_devices", it.list_devices},
          {"open", it.open},
          {"close", it.close},
          {"allocate", it.allocate},
          {"release", it.release},
          {"write", it.write},
          {"read", it.read}};
}
Required required_of(const assay_workload& it) { return {{"pose", it.pose}}; }
Required required_of(const assay_solution& it) {
  return {{"workload", it.workload}, {"create", it.create}};
}
Required required_of(const assay_reporter& it) {
  return {{"open", it.open}, {"event", it.event}, {"close", it.close}};
}
Required required_of(const assay_definer& it) { return {{"role", it.role}, {"define", it.define}}; }
Required required_of(const assay_importer& it) { return {{"convert", it.convert}}; }
Required required_of(const assay_sensors& it) {
  return {{"watch", it.watch}, {"read", it.read}, {"release", it.release}};
}

template <class Table>
Table checked(const void* theirs, const std::string& role) {
  Table table = whole(static_cast<const Table*>(theirs));
  if (table.name == nullptr || !is_plain_name(table.name)) {
    throw Failed("a table of " + role + " needs a name of letters, digits and _ - . + alone");
  }
  const Required required = required_of(table);
  const auto unset = std::ranges::find(required, false, &Required::value_type::second);
  if (unset != required.end()) {
    throw Failed("its " + role + " " + in_quotes(table.name) + " lacks a required field, " +
                 unset->first);
  }
  if (table.help == nullptr) table.help = "";
  return table;
}

template <class Table>
std::vector<Table> tables_of(const assay_plugin& plugin, const std::string& role) {
  std::vector<Table> tables;
  while (const void* theirs = plugin.table(role.c_str(), static_cast<uint32_t>(tables.size()))) {
    tables.push_back(checked<Table>(theirs, role));
    if (tables.size() > most_tables) throw Failed("its list of " + role + " does not end");
  }
  return tables;
}

template <class Table>
const Table& defined_at(const TableAddress& address) {
  static std::map<std::string, Table> defined;
  const PartDefinition& definition = address.definition.value();
  const std::string key = packed(to_value(definition));
  if (const auto known = defined.find(key); known != defined.end()) return known->second;
  const assay_definer& definer = table_at(&LoadedPlugin::definers, address);
  const void* theirs = nullptr;
  call(definer.define, definer.data, ValueView(definition.tree).get(),
       ValueView(definition.scope).get(), &theirs);
  if (theirs == nullptr) throw Failed(std::string(definer.name) + " gave no table");
  return defined.emplace(key, checked<Table>(theirs, definer.role)).first->second;
}

LoadedPlugin load(const std::string& file) {
  // A library built with -ffast-math turns on flush-to-zero for the whole process as it loads.
  std::fenv_t environment;
  std::fegetenv(&environment);
  const auto restore = [](const std::fenv_t* saved) { std::fesetenv(saved); };
  const std::unique_ptr<std::fenv_t, decltype(restore)> restorer(&environment);

  const assay_plugin plugin = whole(enter_plugin(file));
  if (plugin.abi_major != ASSAY_ABI_MAJOR) {
    throw Failed("it is built for version " + std::to_string(plugin.abi_major) +
                 " of the plugin ABI, and this assay has version " +
                 std::to_string(ASSAY_ABI_MAJOR));
  }
  if (plugin.name == nullptr || plugin.table == nullptr)
    throw Failed("it gives no name, or no tables");
  return {plugin.name,
          plugin.version != nullptr ? plugin.version : "",
          tables_of<assay_backend>(plugin, ASSAY_BACKEND),
          tables_of<assay_workload>(plugin, ASSAY_WORKLOAD),
          tables_of<assay_solution>(plugin, ASSAY_SOLUTION),
          tables_of<assay_reporter>(plugin, ASSAY_REPORTER),
          tables_of<assay_definer>(plugin, ASSAY_DEFINER),
          tables_of<assay_sensors>(plugin, ASSAY_SENSORS),
          tables_of<assay_importer>(plugin, ASSAY_IMPORTER),
          tables_of<assay_backend>(plugin, ASSAY_OFFLINE_BACKEND)};
}

}  // namespace

const assay_plugin* enter_plugin(const std::string& file) {
  if (const auto fault = diagnose_library(file)) throw Failed("it does not load: " + *fault);
  namespace mode = boost::dll::load_mode;
  boost::dll::fs::error_code failure;
  // Never unloaded: a plugin's threads and its drivers' exit handlers outlive any owner.
  const auto keep_loaded = static_cast<mode::type>(RTLD_NODELETE);
  const boost::dll::shared_library library(file, failure,
                                           mode::rtld_now | mode::rtld_local | keep_loaded);
  if (failure) {
    const char* told = dlerror();
    std::string cause = told != nullptr ? told : failure.message();
    if (cause.starts_with(file + ": ")) cause.erase(0, file.size() + 2);
    throw Failed("it does not load: " + cause);
  }
  if (!library.has(entry_symbol)) {
    throw Failed(std::string("it is not a plugin: it does not export ") + entry_symbol);
  }
  const assay_plugin* plugin =
      library.get<decltype(assay_plugin_entry)>(entry_symbol)(host_table());
  if (plugin == nullptr) throw Failed("its entry point returned nothing");
  return plugin;
}

const LoadedPlugin& load_plugin(const std::string& file) {
  static std::map<std::string, LoadedPlugin> loaded;
  if (const auto known = loaded.find(file); known != loaded.end()) return known->second;
  if (logs(LogLevel::debug)) log(LogLevel::debug, "loading " + file);
  return loaded.emplace(file, load(file)).first->second;
}

const assay_backend* offline_twin_of(const TableAddress& backend) {
  const std::string_view name = table_at(&LoadedPlugin::backends, backend).name;
  for (const assay_backend& offline : load_plugin(backend.file).offline_backends) {
    if (offline.name == name) return &offline;
  }
  return nullptr;
}

const assay_workload& workload_at(const TableAddress& address) {
  return !address.definition ? table_at(&LoadedPlugin::workloads, address)
                             : defined_at<assay_workload>(address);
}

const assay_solution& solution_at(const TableAddress& address) {
  return !address.definition ? table_at(&LoadedPlugin::solutions, address)
                             : defined_at<assay_solution>(address);
}

}  // namespace assay::host
