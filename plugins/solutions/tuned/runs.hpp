// How a kernel that passes once over flat tensors uses the threads.
#pragma once

#include <algorithm>

#include <assay/threads.hpp>

namespace assay::tuned {

inline uint64_t tensor_bytes(const Job& job) {
  uint64_t bytes = 0;
  for (const Tensor& tensor : job.tensors()) bytes += dense_bytes(tensor);
  return bytes;
}

/// Elements cut into one run for each thread. Every run starts on a cache line.
class Runs {
 public:
  /// A thread is worth starting for `least_bytes` of the job's tensors.
  Runs(const Job& job, uint64_t elements, uint64_t least_bytes = 32 << 10)
      : threads_(job), elements_(elements) {
    const auto worth = std::clamp<uint64_t>(tensor_bytes(job) / least_bytes, 1, threads_.count());
    length_ = round_up(ceil_div(elements, worth), 64);
    count_ = static_cast<uint32_t>(ceil_div(elements, length_));
  }

  uint32_t count() const { return count_; }

  /// Calls `body(thread, first, count)` for all runs at once.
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
