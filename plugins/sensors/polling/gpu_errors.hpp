// The readings about errors that the sensors of all GPUs have in common.
#pragma once

#include <vector>

#include "polled_sensors.hpp"

namespace assay::sensors {

/// The arguments name the counters of the maker's links between GPUs.
inline std::vector<Field> gpu_error_counters(const char* corrected, const char* uncorrected) {
  return {integer_field("pcie_corrected", "corrected errors of the PCIe link").unit("errors"),
          integer_field("pcie_uncorrected", "its uncorrectable errors").unit("errors"),
          integer_field("pcie_replays", "packets that the card had to send again").unit("errors"),
          integer_field(corrected, "corrected errors of links to GPUs").unit("errors"),
          integer_field(uncorrected, "their uncorrectable errors").unit("errors")};
}

/// With the sensors' `own` readings before them.
inline std::vector<Field> with_retirement_readings(std::vector<Field> own) {
  own.push_back(integer_field("retired_pages", "pages of memory taken out of use, ever"));
  own.push_back(
      integer_field("retirements_pending", "bad memory that awaits a reset").unit("errors"));
  own.push_back(integer_field("retirements_failed", "bad memory that stays in use").unit("errors"));
  return own;
}

inline void set_retirements(Readings& readings, Reading pending, Reading failed) {
  readings.set("retirements_pending", pending);
  readings.set("retirements_failed", failed);
  if (pending > 0)
    readings.warnings.emplace_back("the GPU has bad memory that is not retired yet; reset the GPU");
  if (failed > 0) {
    readings.warnings.emplace_back(
        "the GPU has bad memory that it could not retire; have the GPU replaced");
  }
}

}  // namespace assay::sensors
