// Pinned threads that start on a task within a fraction of a microsecond, and sleep when idle.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "wait_counter.hpp"

namespace assay::cpu {

/// The thread that makes it is thread 0, and stays pinned until it destroys it.
class ThreadPool {
 public:
  using Task = void (*)(void* context, uint32_t thread);

  /// One thread on each of `cpus`. With `oversubscribed`, some share a CPU or its time, so none
  /// spins.
  ThreadPool(std::vector<uint32_t> cpus, bool oversubscribed);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  uint32_t size() const { return static_cast<uint32_t>(cpus_.size()); }
  uint32_t cpu_of(uint32_t thread) const { return cpus_[thread % cpus_.size()]; }

  /// Calls `task` on the first `count` threads, and waits for all.
  void run(uint32_t count, Task task, void* context) noexcept;

  /// Without it, threads sleep as soon as they have to wait. An oversubscribed pool never spins.
  void allow_spinning(bool allowed) noexcept;

 private:
  class Worker;

  std::vector<uint32_t> cpus_;
  std::vector<uint32_t> callers_cpus_;
  bool oversubscribed_;
  bool spins_ = !oversubscribed_;
  std::vector<std::unique_ptr<Worker>> workers_;
  uint32_t tasks_given_ = 0;
  alignas(128) WaitCounter tasks_done_;
};

}  // namespace assay::cpu
