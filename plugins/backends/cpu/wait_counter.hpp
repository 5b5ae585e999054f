// A count that one thread waits on: by spinning at first, which is quick, and then asleep.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace assay::cpu {

class WaitCounter {
 public:
  void advance();
  void await(uint32_t count, std::chrono::microseconds spin_time);

 private:
  bool spin_briefly_until(uint32_t count) const;

  std::atomic<uint32_t> count_ = 0;
  std::atomic<bool> asleep_ = false;
};

}  // namespace assay::cpu
