// What a plugin offers, as plain data: all that the supervising process ever knows of one.
#pragma once

#include <string>
#include <vector>

#include <assay/value.hpp>

#include "host/abi/schema.hpp"
#include "host/system/record.hpp"

namespace assay::host {

/// A part of a suite, for a definer. definer.h describes the first two.
struct PartDefinition {
  Value tree;
  Value scope;
  Words files;  ///< Those that its code rests on.
  ASSAY_FIELDS(tree, scope, files)
};

/// One of a plugin's tables.
struct TableAddress {
  std::string file;
  uint64_t index = 0;                          ///< Among that plugin's tables of its role.
  std::optional<PartDefinition> definition{};  ///< If it has one, the index is a definer's.

  ASSAY_FIELDS(file, index, definition)
};

/// The program that a part needs its workers to be forked from, as in runtime.h.
struct Runtime {
  Words command{};  ///< Empty if it needs none.
  Words preload{};

  explicit operator bool() const { return !command.empty(); }

  ASSAY_FIELDS(command, preload)
};

struct Offer {
  std::string name;
  std::string help;
  TableAddress table{};
  Runtime runtime{};  ///< Only a workload or a solution has one.

  bool is_defined() const { return table.definition.has_value(); }

  ASSAY_FIELDS(name, help, table)
};

struct BackendOffer : Offer {
  FieldSpecs facts;
  Words timers;
  Words languages;
  FieldSpecs counters{};

  ASSAY_FIELDS(name, help, table, facts, timers, languages, counters)
};

struct WorkloadOffer : Offer {
  FieldSpecs params;
  FieldSpecs metrics;
  bool has_shape = false;
  std::string family{};

  /// The `workload` of the plugins' solutions that serve it, whatever a suite calls its own.
  const std::string& solved_as() const { return is_defined() ? family : name; }
  /// The parameter that makes it a collective, as in ranks.h; or null.
  const FieldSpec* ranks_param() const;

  ASSAY_FIELDS(name, help, table, runtime, params, has_shape, metrics, family)
};

struct SolutionOffer : Offer {
  std::string workload;
  std::string backend;
  std::string language;
  FieldSpecs metrics;
  bool can_compile = false;     ///< Without making an operation.
  bool needs_launcher = false;  ///< As in ranks.h.

  bool runs_on(const BackendOffer& offered) const {
    if (!backend.empty()) return backend == offered.name;
    return language.empty() || contains(offered.languages, language);
  }

  ASSAY_FIELDS(name, help, table, runtime, workload, backend, language, metrics, can_compile,
               needs_launcher)
};

struct ReporterOffer : Offer {
  Words kinds;
  FieldSpecs options;

  ASSAY_FIELDS(name, help, table, kinds, options)
};

struct DefinerOffer : Offer {
  std::string role;

  ASSAY_FIELDS(name, help, table, role)
};

struct ImporterOffer : Offer {
  ASSAY_FIELDS(name, help, table)
};

struct SensorsOffer : Offer {
  FieldSpecs readings;

  ASSAY_FIELDS(name, help, table, readings)
};

struct Offers {
  std::vector<BackendOffer> backends;
  std::vector<WorkloadOffer> workloads;
  std::vector<SolutionOffer> solutions;
  std::vector<ReporterOffer> reporters;
  std::vector<DefinerOffer> definers;
  std::vector<SensorsOffer> sensors;
  std::vector<ImporterOffer> importers;
};

struct PluginOffers : Offers {
  std::string name;
  std::string version;

  ASSAY_FIELDS(name, version, backends, workloads, solutions, reporters, definers, sensors,
               importers)
};

/// The one that counts the ranks, or null.
const FieldSpec* ranks_param_in(const FieldSpecs& params);

/// Loads the plugin into this process.
PluginOffers describe_plugin(const std::string& file);
/// These two have the definer make the table, in this process.
WorkloadOffer describe_workload(const TableAddress& address);
SolutionOffer describe_solution(const TableAddress& address);

}  // namespace assay::host
