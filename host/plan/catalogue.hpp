// The names that the host needs and does not know itself, read from catalogue.yaml.
#pragma once

#include <string>
#include <vector>

#include "host/suite/node.hpp"

namespace assay::host {

struct Catalogue {
  /// A backend or a solution that may be absent.
  struct Known {
    std::string name;
    std::string hint;  ///< How to get it.
    Words aliases;
    Words backends;  ///< A solution's, as are the workloads.
    Words workloads;
  };

  /// What `top` and `load` run.
  struct LoadChoices {
    Words workloads;  ///< Those that take turns; the first is the default.
    Words solutions;  ///< The most wanted first; any other comes after them.
    Words repeatable_solutions;
  };

  std::string default_backend;
  std::string default_reporter;
  std::string results_reporter;  ///< It writes a saved run's results.json.
  std::vector<Known> backends;
  std::vector<Known> solutions;
  NodePtr probes;  ///< For each fact that states a ceiling, the entry of a suite that measures it.
  LoadChoices load{};
  Words core_plugins{};  ///< Those that every installation has.
  Words busy_work{};     ///< Workloads that keep any device busy, and are quick to check.
  std::vector<Known> spoiling_variables{};  ///< Of the environment; the hint says what each does.
  Words on_request{};                       ///< Solutions that run only where they are named.
};

/// Throws Failed if the installation lacks it.
Catalogue load_catalogue();

}  // namespace assay::host
