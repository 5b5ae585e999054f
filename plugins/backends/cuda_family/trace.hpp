// A device's own record of when each kernel, copy and fill ran, and the time that a span takes in
// it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <assay/error.hpp>

namespace assay::gpu {

struct Activity {
  uint64_t start_ns;
  uint64_t end_ns;
  bool is_gate;
};

/// It sees every stream. Its calls throw Unsupported, with the reason, where it cannot record.
class Tracer {
 public:
  virtual ~Tracer() = default;
  /// Forgets what has run so far, and records from now on. The device must be idle.
  virtual void begin() = 0;
  /// All that has run since `begin`, or none of it. The device must be idle.
  virtual std::vector<Activity> end() = 0;
  /// Until the next `begin`, launches cost what they would without it.
  virtual void rest() = 0;
};

/// From the first start to the last end, less the pauses at the gates between a long span's legs.
inline double extent_ns(std::vector<Activity> activities) {
  std::ranges::sort(activities, {}, &Activity::start_ns);
  uint64_t total_ns = 0;
  uint64_t reached_ns = 0;
  size_t gates = 0;
  bool paused = true;
  for (const Activity& each : activities) {
    if (each.is_gate) {
      // Work on another stream may start before the first gate does. That is no pause.
      paused = paused || gates > 0;
      ++gates;
      continue;
    }
    if (paused) reached_ns = std::max(reached_ns, each.start_ns);
    paused = false;
    if (each.end_ns > reached_ns) total_ns += each.end_ns - std::exchange(reached_ns, each.end_ns);
  }
  return static_cast<double>(total_ns);
}

}  // namespace assay::gpu
