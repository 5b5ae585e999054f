// What a plugin offers, as plain data: all that the supervising process ever knows of one.
#pragma once

#include <string>
#include <vector>

#include "host/abi/schema.hpp"

namespace assay::host {

struct Offer {
  std::string name;
  std::string help;
  std::string file;    ///< The plugin's,
  uint64_t index = 0;  ///< and its place among that plugin's tables of its role.

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("help", self.help);
    field("file", self.file);
    field("index", self.index);
  }
};

struct BackendOffer : Offer {
  FieldSpecs facts;
  Words timers;
  Words languages;

  static void fields(auto& self, auto&& field) {
    Offer::fields(self, field);
    field("facts", self.facts);
    field("timers", self.timers);
    field("languages", self.languages);
  }
};

struct WorkloadOffer : Offer {
  FieldSpecs params;
  FieldSpecs metrics;

  static void fields(auto& self, auto&& field) {
    Offer::fields(self, field);
    field("params", self.params);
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

struct Offers {
  std::vector<BackendOffer> backends;
  std::vector<WorkloadOffer> workloads;
  std::vector<SolutionOffer> solutions;
  std::vector<ReporterOffer> reporters;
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
  }
};

/// Loads the plugin into this process.
PluginOffers describe_plugin(const std::string& file);

}  // namespace assay::host
