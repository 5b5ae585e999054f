#include "nvml_sensors.hpp"

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_sensors<sensors::NvmlSensors>(
      plugin, {.name = "nvml",
               .help = "NVIDIA's GPUs, through the driver's management library",
               .readings = {
                   real_field("card_power_w", "of the card that holds a MIG instance").unit("W")}});
}
