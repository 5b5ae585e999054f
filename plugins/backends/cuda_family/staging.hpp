// Reads and writes through small buffers of pinned memory. Pinning the caller's memory would take
// longer than copying it.
#pragma once

#include <list>
#include <mutex>
#include <span>
#include <vector>

#include "memory.hpp"

namespace assay::gpu {

/// It has a stream of its own, which is idle when a call returns.
class StagingBuffer {
 public:
  void write(std::byte* to, std::span<const std::byte> from);
  void read(const std::byte* from, std::span<std::byte> to);

 private:
  /// As much as the verifier copies at a time.
  static constexpr uint64_t buffer_bytes = 2 << 20;

  void copy_and_wait(void* to, const void* from, uint64_t bytes) const;

  Owned stream_ = driver().create_stream();
  Owned memory_ = require_pinned(buffer_bytes);
  Owned copied_ = driver().create_event();
};

/// A buffer for each thread that is copying. One core fills pinned memory at a fraction of the
/// bus's rate, so it takes several at once to keep the bus busy.
class StagingBuffers {
 public:
  using Loan = std::unique_ptr<StagingBuffer, std::function<void(StagingBuffer*)>>;

  /// Calls `wait_for_device` first, unless another thread's copy is under way: nothing is enqueued
  /// during one, and the wait would be for that copy.
  Loan borrow(const std::function<void()>& wait_for_device);

 private:
  std::mutex mutex_;
  std::list<StagingBuffer> buffers_;
  std::vector<StagingBuffer*> idle_;
};

}  // namespace assay::gpu
