#include "host/worker/probes.hpp"

#include "host/worker/device_probes.hpp"
#include "host/worker/table_probes.hpp"

namespace assay::host {

void probe_table(std::string_view task, const TableAddress& table) {
  if (task == "probe_sizes") return probe_sizes(table.file);
  if (task == "probe_roles") return probe_roles(table.file);
  if (task == "probe_sensors") return probe_strangers(table_at(&LoadedPlugin::sensors, table));
  if (task == "probe_definer") return probe_strangers(table_at(&LoadedPlugin::definers, table));
  throw Failed("a worker cannot " + std::string(task));
}

void probe_device(std::string_view task, const OpenDevice& device) {
  if (task == "probe_opening") return;
  if (task == "probe_copies") return probe_copies(device);
  if (task == "probe_refusals") return probe_refusals(device);
  throw Failed("a worker cannot " + std::string(task));
}

void probe_case(std::string_view task, const Order& order) {
  if (task == "probe_inputs") return probe_inputs(order.workload, order.assignment.params);
  if (task == "probe_check") return probe_check(order, /*works=*/true);
  if (task == "probe_check_unsolved") return probe_check(order, /*works=*/false);
  if (task == "probe_sync") return probe_sync(order);
  if (task == "probe_timers") return probe_timers(order);
  throw Failed("a worker cannot " + std::string(task));
}

}  // namespace assay::host
