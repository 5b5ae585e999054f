// The pinned threads of a job's device, for solutions that run on the host's processor.
#pragma once

#include <array>
#include <cstdint>

#include <sched.h>

#include <assay/abilities/threads.h>
#include <assay/job.hpp>

namespace assay {

class Threads {
 public:
  explicit Threads(const Job& job)
      : table_(job.ability<assay_threads>(ASSAY_THREADS)),
        device_(job.device()),
        count_(static_cast<uint32_t>(job.facts()["threads"].count())) {}

  uint32_t count() const { return count_; }

  /// Calls `task(thread)` on the first `count` threads, and waits for all. It must not throw.
  /// Threads may share a CPU, so one task must never spin while it waits for another.
  template <class Task>
  void run(uint32_t count, Task task) const {
    if (count == 1) return task(0U);
    const auto call = [](void* context, uint32_t thread) {
      (*static_cast<Task*>(context))(thread);
    };
    table_.run(device_, count, call, &task);
  }

  /// The CPU of the device's `thread`, as sched_setaffinity takes it, for a library's own threads.
  using Mask = std::array<cpu_set_t, 8>;
  Mask mask_of(uint32_t thread) const {
    Mask mask{};
    const uint32_t cpu = table_.cpu(device_, thread);
    CPU_SET_S(cpu, sizeof mask, mask.data());
    return mask;
  }

  /// Moves the calling thread to the CPU of the device's `thread`. False if the system refuses.
  bool take_place_of(uint32_t thread) const {
    const Mask mask = mask_of(thread);
    return sched_setaffinity(0, sizeof mask, mask.data()) == 0;
  }

 private:
  assay_threads table_;
  assay_device* device_;
  uint32_t count_;
};

}  // namespace assay
