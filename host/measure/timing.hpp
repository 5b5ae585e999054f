// All that the rules know of a device: a function that times some operations.
#pragma once

#include <functional>

#include "host/system/clock.hpp"

namespace assay::host {

struct Timing {
  double time_ns = 0;     ///< Of one operation: the mean of those timed together.
  double enqueue_ns = 0;  ///< The host's time to enqueue one.
  Duration cost{};        ///< All that taking this timing took, with flushes and waits.
};

/// Throws Error if an operation fails.
using Timer = std::function<Timing(uint64_t operations)>;

/// What one operation is expected to take.
struct Estimate {
  double time_ns = 0;
  double cost_ns = 0;
};

}  // namespace assay::host
