#include "trace.hpp"

#include <algorithm>
#include <utility>

namespace assay::gpu {

double extent_ns(std::vector<Activity> activities) {
  std::ranges::sort(activities, {}, &Activity::start_ns);
  uint64_t total_ns = 0;
  uint64_t reached_ns = 0;
  size_t segments = 0;
  bool paused = true;
  for (const Activity& each : activities) {
    if (each.is_blocking_kernel) {
      // Work on another stream may start before the first blocking kernel. That is no pause.
      paused = paused || segments > 0;
      ++segments;
      continue;
    }
    if (paused) reached_ns = std::max(reached_ns, each.start_ns);
    paused = false;
    if (each.end_ns > reached_ns) total_ns += each.end_ns - std::exchange(reached_ns, each.end_ns);
  }
  return static_cast<double>(total_ns);
}

}  // namespace assay::gpu
