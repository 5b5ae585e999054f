// A case that keeps running, and being checked, for as long as the supervisor asks for more.
#pragma once

#include "host/measure/pacing.hpp"
#include "host/worker/requests.hpp"
#include "host/worker/setup.hpp"
#include "host/worker/stopwatch.hpp"

namespace assay::host {

class Sustained {
 public:
  /// Prepares it and checks it. `round()` says how that went; unless it is ok, call nothing else.
  explicit Sustained(Order order);

  const Round& round() const { return round_; }
  /// Works for `intensity` of about `length`.
  Slice run(Duration length, double intensity);
  /// With the last checks.
  const Round& finish();

 private:
  void work(Slice& slice);
  TimeClaim time_briefly();
  void check();

  Order order_;
  Round round_;
  std::optional<Setup> setup_;
  std::optional<Stopwatch> stopwatch_;
  Pacer pacer_;
  uint64_t batch_ = 1;
  bool has_unchecked_ = false;
  Clock::time_point accounted_;
  Clock::time_point next_check_;
};

}  // namespace assay::host
