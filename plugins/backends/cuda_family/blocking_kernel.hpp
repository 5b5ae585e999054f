// A kernel that spins, and so blocks a stream, until a span's work is queued, so that the
// time has none of the host's launching in it.
#pragma once

#include <chrono>
#include <functional>

#include "kernel.hpp"
#include "memory.hpp"

namespace assay::gpu {

/// A driver's queue takes about a thousand commands, and then blocks the host. So a long span is
/// cut into segments, each behind a launch of its own.
class BlockingKernel {
 public:
  static constexpr const char* name = "assay_block_stream";

  struct Plan {
    std::chrono::nanoseconds timeout;        ///< After this long, the kernel ends by itself.
    std::function<void()> at_start = [] {};  ///< These two enqueue what brackets each segment.
    std::function<void()> at_end = [] {};
  };

  BlockingKernel(const Properties& device, void* stream);

  /// Calls `enqueue` with the stream blocked, and returns the number of segments. It does not wait.
  size_t block(const Plan& plan, const std::function<void()>& enqueue);
  void unblock();
  /// Whether the kernel of the last span timed out. Ask once the stream has passed it.
  bool timed_out() const;
  /// The backend is about to enqueue a command.
  void before_command();

 private:
  struct Flags {
    uint64_t released;
    uint64_t timed_out;
  };

  Flags& flags() const { return *static_cast<Flags*>(flags_.get()); }
  void begin_segment();
  void end_segment();

  InternalKernel kernel_;
  void* stream_;
  Owned flags_ = require_pinned(sizeof(Flags));
  const Plan* plan_ = nullptr;
  size_t segments_ = 0;
  uint64_t ticket_ = 0;
  uint32_t commands_ = 0;
  bool is_blocking_ = false;
};

}  // namespace assay::gpu
