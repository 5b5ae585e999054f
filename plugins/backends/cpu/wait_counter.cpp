#include "wait_counter.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace assay::cpu {

void WaitCounter::advance() {
  ++count_;
  if (asleep_) syscall(SYS_futex, &count_, FUTEX_WAKE_PRIVATE, 1);
}

void WaitCounter::await(uint32_t count, std::chrono::microseconds spin_time) {
  using Clock = std::chrono::steady_clock;
  if (spin_time.count() > 0) {
    if (spin_briefly_until(count)) return;  // Most waits end before the clock is needed.
    for (const auto end = Clock::now() + spin_time; Clock::now() < end;) {
      if (spin_briefly_until(count)) return;
    }
  }
  // Both this and `advance` write before they read, so one of them sees the other.
  asleep_ = true;
  for (uint32_t seen = 0; (seen = count_) != count;) {
    syscall(SYS_futex, &count_, FUTEX_WAIT_PRIVATE, seen, nullptr);
  }
  asleep_ = false;
}

bool WaitCounter::spin_briefly_until(uint32_t count) const {
  for (int look = 0; look < 64; ++look) {
    if (count_.load(std::memory_order_acquire) == count) return true;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }
  return false;
}

}  // namespace assay::cpu
