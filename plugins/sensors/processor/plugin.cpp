#include "watch.hpp"

ASSAY_PLUGIN(plugin) {
  assay::add_sensors<assay::sensing::ProcessorWatch>(
      plugin, {.name = "processor", .help = "The host's processors, through /sys and /proc"});
}
