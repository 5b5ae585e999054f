#include "fleet_gauges.hpp"
#include "run_gauges.hpp"

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_reporter<prometheus::RunGauges, prometheus::FleetGauges>(
      plugin, {.name = "prometheus",
               .help = "Gauges for node_exporter's textfile collector",
               .kinds = {"run", "fleet"}});
}
