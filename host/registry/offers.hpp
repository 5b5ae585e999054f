// What a plugin offers, as plain data: all that the supervising process ever knows of one.
#pragma once

#include <string>
#include <vector>

#include <assay/value.hpp>

#include "host/abi/schema.hpp"

namespace assay::host {

/// One of a plugin's tables.
struct TableAddress {
  std::string file;
  uint64_t index = 0;  ///< Among that plugin's tables of its role.
  Value definition{};  ///< Its `tree`, `scope` and `files`, if a suite defines it. The index is
                       ///< then a definer's.

  static void fields(auto& self, auto&& field) {
    field("file", self.file);
    field("index", self.index);
    field("definition", self.definition);
  }
};

struct Offer {
  std::string name;
  std::string help;
  TableAddress table{};

  bool is_defined() const { return !table.definition.is_null(); }

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("help", self.help);
    field("table", self.table);
  }
};

struct BackendOffer : Offer {
  FieldSpecs facts;
  Words timers;
  Words languages;
  FieldSpecs counters{};

  static void fields(auto& self, auto&& field) {
    Offer::fields(self, field);
    field("facts", self.facts);
    field("timers", self.timers);
    field("languages", self.languages);
    field("counters", self.counters);
  }
};

struct WorkloadOffer : Offer {
  FieldSpecs params;
  FieldSpecs metrics;
  bool has_shape = false;

  static void fields(auto& self, auto&& field) {
    Offer::fields(self, field);
    field("params", self.params);
    field("has_shape", self.has_shape);
    field("metrics", self.metrics);
  }
};

struct SolutionOffer : Offer {
  std::string workload;
  std::string backend;
  std::string language;
  FieldSpecs metrics;

  bool runs_on(const BackendOffer& offered) const {
    if (!backend.empty()) return backend == offered.name;
    return language.empty() || contains(offered.languages, language);
  }

  static void fields(auto& self, auto&& field) {
    Offer::fields(self, field);
    field("workload", self.workload);
    field("backend", self.backend);
    field("language", self.language);
    field("metrics", self.metrics);
  }
};

struct ReporterOffer : Offer {
  Words kinds;
  FieldSpecs options;

  static void fields(auto& self, auto&& field) {
    Offer::fields(self, field);
    field("kinds", self.kinds);
    field("options", self.options);
  }
};

struct DefinerOffer : Offer {
  std::string role;

  static void fields(auto& self, auto&& field) {
    Offer::fields(self, field);
    field("role", self.role);
  }
};

struct SensorsOffer : Offer {
  FieldSpecs readings;

  static void fields(auto& self, auto&& field) {
    Offer::fields(self, field);
    field("readings", self.readings);
  }
};

struct Offers {
  std::vector<BackendOffer> backends;
  std::vector<WorkloadOffer> workloads;
  std::vector<SolutionOffer> solutions;
  std::vector<ReporterOffer> reporters;
  std::vector<DefinerOffer> definers;
  std::vector<SensorsOffer> sensors;
};

struct PluginOffers : Offers {
  std::string name;
  std::string version;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("version", self.version);
    field("backends", self.backends);
    field("workloads", self.workloads);
    field("solutions", self.solutions);
    field("reporters", self.reporters);
    field("definers", self.definers);
    field("sensors", self.sensors);
  }
};

/// Loads the plugin into this process.
PluginOffers describe_plugin(const std::string& file);
/// These two have the definer make the table, in this process.
WorkloadOffer describe_workload(const TableAddress& address);
SolutionOffer describe_solution(const TableAddress& address);

}  // namespace assay::host
