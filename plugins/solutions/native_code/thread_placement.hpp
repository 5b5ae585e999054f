// Gives the threads that a user's code starts the device's CPUs. They would inherit the caller's,
// and the backend has pinned the caller to one.
#pragma once

#include <functional>

#include <sched.h>

#include <assay/threads.hpp>

namespace assay::native {

/// Make it before the code is loaded, as runtimes count their CPUs then.
class ThreadPlacement {
 public:
  explicit ThreadPlacement(const Job& job);
  ThreadPlacement(const ThreadPlacement&) = delete;
  ThreadPlacement& operator=(const ThreadPlacement&) = delete;
  ~ThreadPlacement();

  /// If the code uses OpenMP, its team gets one thread on each of the device's CPUs.
  /// `find` gives a function of the code's libraries by its name, or null.
  void place_team(const std::function<void*(const char*)>& find);
  bool has_team() const { return has_team_; }
  /// Its idle threads would spin on into the next case.
  void end_team();
  /// Pins the caller again, for code that starts no threads but OpenMP's.
  void pin_caller() const;
  /// Call it before each operation if the caller is not pinned. One that has slept may wake on the
  /// CPU of another of the team, and the two then spin through each other's time slices. It is
  /// moved back but left free, as threads that it starts inherit its CPUs.
  void return_caller() const {
    if (!has_team_ || sched_getcpu() == callers_cpu_) return;
    pin_caller();
    free_caller();
  }
  /// Whether the process has more threads than when this was made.
  bool has_threads_left() const;

 private:
  void free_caller() const;

  Threads threads_;
  int callers_cpu_ = sched_getcpu();  ///< The backend has pinned it there.
  uint64_t threads_before_;
  Threads::Mask cpus_before_{};
  Threads::Mask device_cpus_{};
  bool has_team_ = false;
  int (*pause_team_)(int) = nullptr;
};

}  // namespace assay::native
