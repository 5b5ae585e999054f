#pragma once

#include <optional>
#include <vector>

#include "host/measure/method.hpp"
#include "host/measure/timing.hpp"

namespace assay::host {

struct WarmedUp {
  uint64_t operations = 0;
  /// One for each step. A step is one operation up to the counted `iterations`; after that, short
  /// operations are timed several to a step.
  std::vector<double> times_ns;
  std::optional<Estimate> estimate;  ///< From the last steps, if there were any.
};

WarmedUp warm_up(const Warmup& rule, const Timer& timer);

}  // namespace assay::host
