// How a kernel that passes once over flat tensors uses the threads.
#pragma once

#include <algorithm>

#include <assay/threads.hpp>

namespace assay::tuned {

uint64_t tensor_bytes(const Job& job);

/// Elements cut into one range for each thread. Every range starts on a cache line.
class ThreadRanges {
 public:
  /// A thread is worth starting for `least_bytes` of the job's tensors.
  ThreadRanges(const Job& job, uint64_t elements, uint64_t least_bytes = 32 << 10);

  uint32_t count() const { return count_; }

  /// Calls `body(thread, first, count)` for all ranges at once.
  template <class Body>
  void each(const Body& body) const {
    threads_.run(count_, [&](uint32_t thread) {
      const uint64_t first = thread * length_;
      body(thread, first, std::min(length_, elements_ - first));
    });
  }

 private:
  Threads threads_;
  uint64_t elements_;
  uint64_t length_ = 0;
  uint32_t count_ = 0;
};

}  // namespace assay::tuned
