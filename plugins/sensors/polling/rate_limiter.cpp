#include "rate_limiter.hpp"

#include <algorithm>
#include <ctime>

namespace assay::sensors {

void RateLimiter::run_if_due(TimePoint now, const std::function<void()>& job) {
  if (now < due_) return;
  const auto thread_time = []() -> Clock::duration {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  const Clock::duration before = thread_time();
  job();
  const Clock::duration cost = thread_time() - before;
  // The first run opens files and fills caches, so it says little about the next.
  const bool is_first = due_ == TimePoint::min();
  due_ = now + (is_first ? period_ : std::clamp(400 * cost, period_, longest_period));
}

}  // namespace assay::sensors
