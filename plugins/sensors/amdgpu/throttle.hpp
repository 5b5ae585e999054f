// Why an AMD GPU's clock is held down, from the binary file gpu_metrics.
#pragma once

#include "sensing/readings.hpp"

namespace assay::sensing {

/// Firmware sets some bits on a cool card at rest, so they count only with a second sign.
struct ThrottleSigns {
  bool is_busy;
  bool has_hot_spot;
};

/// Nothing for a revision of the file whose layout is not known here.
Readings throttle_in(std::string_view metrics, ThrottleSigns signs);

}  // namespace assay::sensing
