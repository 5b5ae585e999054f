#include "processor_sensors.hpp"

ASSAY_PLUGIN(plugin) {
  assay::add_sensors<assay::sensors::ProcessorSensors>(
      plugin, {.name = "processor", .help = "The host's processors, through /sys and /proc"});
}
