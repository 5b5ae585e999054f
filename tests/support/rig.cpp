#include "tests/support/rig.hpp"

#include <assay/abilities/compiler.h>

#include "host/plan/binding.hpp"
#include "host/registry/loader.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/files.hpp"
#include "host/system/record.hpp"
#include "host/system/standard_paths.hpp"
#include "host/worker/run_round.hpp"

namespace assay::test {
namespace {

using host::LoadedPlugin;

std::vector<const LoadedPlugin*>& plugins() {
  static auto loaded = [] {
    std::vector<const LoadedPlugin*> bundled;
    for (const std::string& file : files_in(build_folder() + "/lib/assay/plugins", ".so")) {
      bundled.push_back(&host::load_plugin(file));
    }
    return bundled;
  }();
  return loaded;
}

template <class Table, class Test>
const Table& find_table(std::vector<Table> LoadedPlugin::*role, const std::string& name,
                        const Test& fits) {
  for (const LoadedPlugin* plugin : plugins()) {
    for (const Table& table : plugin->*role) {
      if (table.name == name && fits(table)) return table;
    }
  }
  throw std::logic_error("no plugin that is built offers " + name);
}

const assay_solution& solution_for(const Trial& trial) {
  const auto compiler =
      host::ability_of<assay_compiler>(backend_named(trial.backend), ASSAY_COMPILER);
  const Words languages = host::copy_texts(compiler ? compiler->languages : nullptr);
  return find_table(&LoadedPlugin::solutions, trial.solution, [&](const assay_solution& solution) {
    if (solution.workload != trial.workload) return false;
    if (solution.backend != nullptr) return solution.backend == trial.backend;
    return solution.language == nullptr || contains(languages, solution.language);
  });
}

host::Assignment assignment_for(const Trial& trial, const Value& facts) {
  host::Assignment assignment;
  assignment.params = with_defaults(trial.workload, trial.params, facts);
  assignment.knobs = trial.knobs;
  assignment.seed = trial.seed;
  assignment.method.warmup = {.automatic = false, .iterations = 0, .min_time = {}};
  assignment.method.stop = {.strategy = host::Strategy::fixed, .iterations = 2};
  assignment.method.cache = trial.cold ? host::Cache::cold : host::Cache::warm;
  assignment.method.batch = trial.batch;
  assignment.method.sync_after_op = trial.sync_after_op;
  if (trial.timer != "auto") assignment.method.timer = trial.timer;
  return assignment;
}

}  // namespace

std::string build_folder() {
  std::string folder = host::executable_path();
  while (folder != "/" && !is_folder(folder + "/lib/assay/plugins")) {
    folder = folder_of(folder);
  }
  return folder;
}

void load_plugin(const std::string& file) {
  plugins().insert(plugins().begin(), &host::load_plugin(file));
}

const assay_backend& backend_named(const std::string& name) {
  return find_table(&LoadedPlugin::backends, name, [](const auto&) { return true; });
}

const assay_workload& workload_named(const std::string& name) {
  return find_table(&LoadedPlugin::workloads, name, [](const auto&) { return true; });
}

Value::List devices_of(const std::string& backend) {
  const assay_backend& table = backend_named(backend);
  return call(table.list_devices, table.data).list();
}

Value with_defaults(const std::string& workload, const Value& params, const Value& facts) {
  host::FieldTexts given;
  for (const auto& [name, value] : params.map()) given.emplace_back(name, host::spell(value));
  return host::bind_fields(host::copy_schema(workload_named(workload).params), given, facts).values;
}

TrialOutcome run_trial(const Trial& trial) {
  Value facts = devices_of(trial.backend).at(trial.device);
  if (trial.threads != 0) facts.set("threads", trial.threads);
  const host::OpenDevice device(backend_named(trial.backend), trial.device, facts);
  host::SharedStatus shared_status;
  const host::Round round =
      host::run_round({device, workload_named(trial.workload), solution_for(trial),
                       assignment_for(trial, facts), shared_status});
  return {.status = host::name_of(round.status),
          .message = round.message,
          .warnings = round.warnings,
          .samples_ns = round.samples_ns,
          .timer = host::spell(host::to_value(round.method.timer)),
          .validation = host::to_value(round.validation),
          .knobs = round.knobs,
          .details = round.details,
          .metrics = round.metrics};
}

}  // namespace assay::test
