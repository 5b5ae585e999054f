// Loading a plugin into this process. Only workers do.
#pragma once

#include <string>
#include <vector>

#include <assay/backend.h>
#include <assay/definer.h>
#include <assay/importer.h>
#include <assay/plugin.h>
#include <assay/reporter.h>
#include <assay/sensors.h>
#include <assay/solution.h>
#include <assay/workload.h>

#include "host/registry/offers.hpp"

namespace assay::host {

/// Its tables, at this version's sizes and with every required field set.
struct LoadedPlugin {
  std::string name;
  std::string version;
  std::vector<assay_backend> backends;
  std::vector<assay_workload> workloads;
  std::vector<assay_solution> solutions;
  std::vector<assay_reporter> reporters;
  std::vector<assay_definer> definers;
  std::vector<assay_sensors> sensors;
  std::vector<assay_importer> importers;
  std::vector<assay_backend> offline_backends;
};

/// Only opens the file and calls its entry point. Throws Failed.
const assay_plugin* enter_plugin(const std::string& file);

/// Loads a file once, for good. Throws Failed with the reason for refusing it.
const LoadedPlugin& load_plugin(const std::string& file);

template <class Table>
const Table& table_at(std::vector<Table> LoadedPlugin::*role, const TableAddress& address) {
  return (load_plugin(address.file).*role).at(address.index);
}

/// The twin that compiles for that backend with no device. Null if it has none.
const assay_backend* offline_twin_of(const TableAddress& backend);

/// The plugin's own, or the one that its definer makes, once. They throw as the definer does.
const assay_workload& workload_at(const TableAddress& address);
const assay_solution& solution_at(const TableAddress& address);

}  // namespace assay::host
