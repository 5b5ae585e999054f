// A device's own record of when each kernel, copy and fill ran.
#pragma once

#include <cstdint>
#include <vector>

namespace assay::gpu {

struct Activity {
  uint64_t start_ns;
  uint64_t end_ns;
  bool is_blocking_kernel;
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
  virtual void stop() = 0;
};

/// From the first start to the last end, less the pauses between a long span's segments.
double extent_ns(std::vector<Activity> activities);

}  // namespace assay::gpu
