#include "host/registry/offers.hpp"

#include <map>

#include <assay/abilities/compiler.h>
#include <assay/abilities/counters.h>

#include "host/abi/device.hpp"
#include "host/registry/loader.hpp"
#include "host/registry/ranks_service.hpp"
#include "host/registry/runtimes.hpp"
#include "host/registry/source_list.hpp"
#include "host/results/serial.hpp"

namespace assay::host {
namespace {

std::string text_or_none(const char* text) { return text != nullptr ? text : ""; }

BackendOffer describe(const assay_backend& backend, const Offer& offer) {
  BackendOffer described{offer, copy_schema(backend.facts), {}, {}};
  if (const auto timers = ability_of<assay_timers>(backend, ASSAY_TIMERS)) {
    for (const assay_timer* timer : listed(timers->timers))
      described.timers.emplace_back(timer->name);
  }
  if (const auto compiler = ability_of<assay_compiler>(backend, ASSAY_COMPILER)) {
    described.languages = copy_texts(compiler->languages);
  }
  if (const auto counters = ability_of<assay_counters>(backend, ASSAY_COUNTERS)) {
    described.counters = copy_schema(counters->usual);
  }
  return described;
}

WorkloadOffer describe(const assay_workload& workload, const Offer& offer) {
  return {offer, copy_schema(workload.params), copy_schema(workload.metrics),
          workload.shape != nullptr, text_or_none(workload.family)};
}

SolutionOffer describe(const assay_solution& solution, const Offer& offer) {
  return {offer,
          solution.workload,
          text_or_none(solution.backend),
          text_or_none(solution.language),
          copy_schema(solution.metrics),
          solution.compile != nullptr,
          is_launcher_required_by(solution.data)};
}

ReporterOffer describe(const assay_reporter& reporter, const Offer& offer) {
  return {offer, copy_texts(reporter.kinds), copy_schema(reporter.options)};
}

DefinerOffer describe(const assay_definer& definer, const Offer& offer) {
  return {offer, definer.role};
}

ImporterOffer describe(const assay_importer& /*importer*/, const Offer& offer) { return {offer}; }

SensorsOffer describe(const assay_sensors& sensors, const Offer& offer) {
  FieldSpecs readings = copy_schema(sensors.readings);
  for (FieldSpec& counter : copy_schema(sensors.counters)) readings.push_back(std::move(counter));
  return {offer, readings};
}

auto describe_at(const auto& table, const TableAddress& address) {
  return describe(table, {table.name, table.help, address, runtime_required_by(table.data)});
}

/// Its `files` gain those that the definer adds.
auto describe_defined(const auto& table_at, TableAddress address) {
  static std::map<std::string, Words> added;  // A definer is asked once for each definition.
  PartDefinition& definition = address.definition.value();
  const std::string key = packed(to_value(definition));
  if (!added.contains(key)) added.emplace(key, sources_added_by([&] { table_at(address); }));
  const auto& table = table_at(address);
  for (const std::string& file : added.at(key)) add_once(definition.files, file);
  return describe_at(table, address);
}

}  // namespace

const FieldSpec* ranks_param_in(const FieldSpecs& params) {
  for (const FieldSpec& field : params) {
    if (field.type == ASSAY_FIELD_INTEGER && field.unit == ASSAY_UNIT_RANKS) return &field;
  }
  return nullptr;
}

const FieldSpec* WorkloadOffer::ranks_param() const { return ranks_param_in(params); }

PluginOffers describe_plugin(const std::string& file) {
  const LoadedPlugin& plugin = load_plugin(file);
  const auto describe_all = [&](const auto& tables, auto& offers) {
    for (const auto& table : tables) {
      offers.push_back(describe_at(table, {file, offers.size()}));
    }
  };
  PluginOffers offers{{}, plugin.name, plugin.version};
  describe_all(plugin.backends, offers.backends);
  describe_all(plugin.workloads, offers.workloads);
  describe_all(plugin.solutions, offers.solutions);
  describe_all(plugin.reporters, offers.reporters);
  describe_all(plugin.definers, offers.definers);
  describe_all(plugin.sensors, offers.sensors);
  describe_all(plugin.importers, offers.importers);
  return offers;
}

WorkloadOffer describe_workload(const TableAddress& address) {
  return describe_defined(workload_at, address);
}

SolutionOffer describe_solution(const TableAddress& address) {
  return describe_defined(solution_at, address);
}

}  // namespace assay::host
