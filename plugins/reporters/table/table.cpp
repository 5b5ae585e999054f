#include "comparison_table.hpp"
#include "fleet_table.hpp"
#include "run_table.hpp"

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_reporter<table::RunTable, table::ComparisonTable, table::FleetTable>(
      plugin,
      {.name = "table",
       .help = "Each problem's solutions side by side, for a terminal",
       .kinds = {"run", "comparison", "fleet"},
       .options = {bool_field("all", "show every case or finding, and every line of a message")}});
}
