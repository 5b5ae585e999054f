#include "nvml_sensors.hpp"
#include "polling/gpu_errors.hpp"

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_sensors<sensors::NvmlSensors>(
      plugin,
      {.name = "nvml",
       .help = "NVIDIA's GPUs, through the driver's management library",
       .readings = sensors::with_retirement_readings(
           {real_field("card_power_w", "of the card that holds a MIG instance").unit("W"),
            integer_field("remapped_rows", "rows of memory that spare ones replace, ever")}),
       .counters = sensors::gpu_error_counters("nvlink_corrected", "nvlink_uncorrected")});
}
