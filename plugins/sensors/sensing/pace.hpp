// How often something dear is read.
#pragma once

#include <algorithm>
#include <chrono>
#include <ctime>

namespace assay::sensing {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Moment = Clock::time_point;
using Seconds = std::chrono::duration<double>;

/// Does a job at most once in a period, and more rarely where it would cost over 0.25% of a CPU:
/// what is cheap on a laptop may take milliseconds with hundreds of CPUs.
class Pace {
 public:
  static constexpr Clock::duration longest_period = 2s;

  explicit Pace(Clock::duration period) : period_(period) {}

  template <class Job>
  void run_if_due(Moment now, const Job& job) {
    if (now < due_) return;
    const Clock::duration before = thread_time();
    job();
    const Clock::duration cost = thread_time() - before;
    // The first time opens files and fills caches, so it says little about the next.
    const bool is_first = due_ == Moment::min();
    due_ = now + (is_first ? period_ : std::clamp(400 * cost, period_, longest_period));
  }

 private:
  static Clock::duration thread_time() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  Clock::duration period_;
  Moment due_ = Moment::min();
};

}  // namespace assay::sensing
