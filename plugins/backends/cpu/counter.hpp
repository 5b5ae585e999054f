// A count that one thread waits on: by spinning at first, which is quick, and then asleep.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace assay::cpu {

class Counter {
 public:
  void advance() {
    ++count_;
    if (asleep_) syscall(SYS_futex, &count_, FUTEX_WAKE_PRIVATE, 1);
  }

  void await(uint32_t count, std::chrono::microseconds patience) {
    if (patience.count() > 0 && spin_until(count, patience)) return;
    // Both this and `advance` write before they read, so one of them sees the other.
    asleep_ = true;
    for (uint32_t seen = 0; (seen = count_) != count;) {
      syscall(SYS_futex, &count_, FUTEX_WAIT_PRIVATE, seen, nullptr);
    }
    asleep_ = false;
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool spin_until(uint32_t count, std::chrono::microseconds patience) const {
    if (glance(count)) return true;
    for (const auto end = Clock::now() + patience; Clock::now() < end;) {
      if (glance(count)) return true;
    }
    return false;
  }

  bool glance(uint32_t count) const {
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

  std::atomic<uint32_t> count_ = 0;
  std::atomic<bool> asleep_ = false;
};

}  // namespace assay::cpu
