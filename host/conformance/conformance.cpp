#include "host/conformance/conformance.hpp"

#include <map>

#include "host/conformance/device_rules.hpp"
#include "host/conformance/reporter_rules.hpp"
#include "host/conformance/static_rules.hpp"
#include "host/pipeline/printout.hpp"
#include "host/run/interrupt.hpp"
#include "host/run/worker.hpp"
#include "host/system/files.hpp"
#include "host/system/record.hpp"
#include "host/worker/protocol.hpp"

namespace assay::host {
namespace {

auto ask(const auto& request) { return Worker().ask(request, std::chrono::seconds(10)); }

/// Returns whether it can be examined further.
bool examine_file(const std::string& file, RuleResults& results, CheckProgress& progress) {
  // Wrong sizes would make the loader misread it, and name another fault.
  const RuleOutcome sizes = results.check(Rule::sizes, "the plugin", [&] {
    try {
      ask(CheckTable{TableCheck::sizes, {file}});
    } catch (const Failed&) {
      throw Unsupported("it does not load");
    }
  });
  const auto load = [&] {
    const auto offers = ask(DescribePlugin{file});
    const size_t tables = offers.backends.size() + offers.workloads.size() +
                          offers.solutions.size() + offers.reporters.size() +
                          offers.definers.size() + offers.sensors.size() + offers.importers.size();
    if (tables == 0) throw Wrong("it offers no table of any role");
    progress.expect_tables(tables);
    ask(CheckTable{TableCheck::roles, {file}});
  };
  if (sizes == RuleOutcome::failed ||
      results.check(Rule::loads, "the plugin", load) != RuleOutcome::passed)
    return false;
  results.check(Rule::exports, "the plugin", [&] { require_one_export(file); });
  return true;
}

void warn_of_what_it_hides(const std::string& file, const Registry& registry) {
  for (const FoundPlugin& other : registry.plugins) {
    if (other.file != file && contains(other.shadowed_by, file))
      log(LogLevel::terse,
          "warning: it would hide all or part of " + other.file + ": " + other.reason);
  }
}

void check_plugin(const std::string& file, const Words& folders, RuleResults& results,
                  CheckProgress& progress) {
  if (!examine_file(file, results, progress)) return;

  Discovery discovery(folders, file);
  const Registry& registry = discovery.registry();
  warn_of_what_it_hides(file, registry);
  using Schemas = std::vector<const FieldSpecs*>;
  // Whether the table is this plugin's, and describes itself well enough to be tried.
  const auto is_sound = [&](const Offer& offer, const std::string& role, const Schemas& schemas) {
    if (offer.table.file != file) return false;
    progress.begin_table();
    return results.check(Rule::schemas, role + " " + offer.name, [&] {
      require_sound_schemas(offer, schemas, registry.fact_names());
    }) == RuleOutcome::passed;
  };
  DeviceRules on_devices(discovery, results, progress);
  for (const BackendOffer& it : registry.backends) {
    if (is_sound(it, "backend", {&it.facts, &it.counters})) on_devices.check(it);
  }
  for (const WorkloadOffer& it : registry.workloads) {
    if (is_sound(it, "workload", {&it.params, &it.metrics})) on_devices.check(it);
  }
  for (const SensorsOffer& it : registry.sensors) {
    if (is_sound(it, "sensors", {&it.readings})) on_devices.check(it);
  }
  for (const SolutionOffer& it : registry.solutions) {
    if (is_sound(it, "solution", {&it.metrics})) on_devices.check(it);
  }
  for (const ReporterOffer& it : registry.reporters) {
    if (is_sound(it, "reporter", {&it.options})) check_reporter(it, results);
  }
  for (const ImporterOffer& it : registry.importers) {
    if (!is_sound(it, "importer", {})) continue;
    results.check(Rule::refusals, "importer " + it.name, [&] {
      try {
        ask(ConvertFile{it.table, file});
      } catch (const Unsupported&) {
        return;
      }
      throw Wrong("convert takes the plugin's own library for a file of its format");
    });
  }
  for (const DefinerOffer& it : registry.definers) {
    if (is_sound(it, "definer", {}))
      results.check(Rule::refusals, "definer " + it.name, [&] {
        ask(CheckTable{TableCheck::definer, it.table});
      });
  }
}

}  // namespace

int run_plugin_check(const Context& context, const std::string& path, bool as_json) {
  if (!is_file(path)) throw InputError({}, "there is no file " + in_quotes(path));
  catch_interrupts();
  const std::string file = real_path(path);
  CheckProgress progress;
  RuleResults results(progress);
  check_plugin(file, search_path(context.plugin_folders), results, progress);
  progress.finish();

  std::vector<Words> rows;
  std::map<RuleOutcome, uint64_t> counts;
  for (const RuleResult& each : results.all()) {
    ++counts[each.outcome];
    rows.push_back({name_of(each.outcome), name_of(each.rule),
                    each.subject + (each.message.empty() ? "" : ": " + each.message) +
                        (each.mend.empty() ? "" : "\nmend: " + each.mend)});
  }
  const bool has_failed = counts[RuleOutcome::failed] > 0;
  const bool passed = !has_failed && results.untested().empty();
  const Value document = Value::Map{{"format", 1},
                                    {"file", file},
                                    {"passed", passed},
                                    {"untested", to_value(results.untested())},
                                    {"checks", to_value(results.all())}};
  Printout{rows, document}.print(as_json);
  Words parts;
  for (const RuleOutcome outcome : {RuleOutcome::passed, RuleOutcome::failed, RuleOutcome::skipped})
    parts.push_back(std::to_string(counts[outcome]) + " " + name_of(outcome));
  log(passed ? LogLevel::terse : LogLevel::error, join(parts));
  if (passed || has_failed) return exit_status(passed);
  log(LogLevel::error, "assay: the plugin has not passed, as these could not be tested here: " +
                           join(results.untested()));
  return exit_inconclusive;
}

}  // namespace assay::host
