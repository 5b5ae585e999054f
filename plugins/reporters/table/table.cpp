#include "comparison_table.hpp"
#include "run_table.hpp"

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_reporter<table::RunTable, table::ComparisonTable>(
      plugin, {.name = "table",
               .help = "Each problem's solutions side by side, for a terminal",
               .kinds = {"run", "comparison"},
               .options = {bool_field("all", "show every case, and every line of a message")}});
}
