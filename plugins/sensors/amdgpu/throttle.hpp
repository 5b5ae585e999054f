// Why an AMD GPU's clock is held down, from the binary file gpu_metrics.
#pragma once

#include "polling/polled_sensors.hpp"

namespace assay::sensors {

/// Firmware sets some bits on a cool card at rest, so they count only with a second sign.
struct ThrottleSigns {
  bool is_busy;
  bool has_hot_spot;
};

/// It adds nothing for a revision of the file whose layout is not known here.
void read_throttle(std::string_view metrics, ThrottleSigns signs, Readings& readings);

}  // namespace assay::sensors
