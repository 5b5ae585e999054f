// Timing by the device's own clock.
#pragma once

#include <array>

#include "memory.hpp"

namespace assay::wgpu {

class Timestamps {
 public:
  /// Throws Unsupported if the adapter has no clock, or one that does not keep the host's time.
  Timestamps(Queue& queue, Memory& memory);

  void time(const Spans& spans, std::span<double> times_ns);

 private:
  /// Ends the span, waits for it, and returns the clock at its start and at its end.
  std::array<uint64_t, 2> collect();
  double between_ns(uint64_t from_ticks, uint64_t to_ticks) const;
  void check_rate();

  Queue& queue_;
  Memory& memory_;
  double period_ns_;
  OwnedQuerySet queries_;
  OwnedBuffer ticks_;
};

}  // namespace assay::wgpu
