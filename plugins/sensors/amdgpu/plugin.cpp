#include "amdgpu_sensors.hpp"
#include "polling/gpu_errors.hpp"

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_sensors<sensors::AmdgpuSensors>(
      plugin, {.name = "amdgpu",
               .help = "AMD's GPUs, through the kernel driver's files in /sys",
               .readings = sensors::with_retirement_readings(
                   {real_field("hotspot_temperature_c", "the die's hottest point").unit("C"),
                    real_field("memory_temperature_c", "the memory's temperature").unit("C")}),
               .counters = sensors::gpu_error_counters("xgmi_corrected", "xgmi_uncorrected")});
}
