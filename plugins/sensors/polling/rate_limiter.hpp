// How often something costly is read.
#pragma once

#include <chrono>
#include <functional>

namespace assay::sensors {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using TimePoint = Clock::time_point;
using Seconds = std::chrono::duration<double>;

/// Runs a job at most once in a period, and more rarely where it would cost over 0.25% of a CPU:
/// what is cheap on a laptop may take milliseconds with hundreds of CPUs.
class RateLimiter {
 public:
  static constexpr Clock::duration longest_period = 2s;

  explicit RateLimiter(Clock::duration period) : period_(period) {}

  void run_if_due(TimePoint now, const std::function<void()>& job);

 private:
  Clock::duration period_;
  TimePoint due_ = TimePoint::min();
};

}  // namespace assay::sensors
