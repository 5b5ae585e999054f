#include "amdgpu_sensors.hpp"

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_sensors<sensors::AmdgpuSensors>(
      plugin,
      {.name = "amdgpu",
       .help = "AMD's GPUs, through the kernel driver's files in /sys",
       .readings = {real_field("hotspot_temperature_c", "the die's hottest point").unit("C"),
                    real_field("memory_temperature_c", "the memory's temperature").unit("C")}});
}
