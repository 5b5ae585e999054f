#include "thread_pool.hpp"

#include <algorithm>
#include <system_error>
#include <thread>

#include <fmt/core.h>

#include <assay/host.hpp>

#include "affinity.hpp"

namespace assay::cpu {
namespace {

using namespace std::chrono_literals;

/// Longer than the gap between two samples, and too short to disturb whatever runs next.
constexpr auto idle_spin_time = 500us;
/// Waking costs tens of microseconds, which is little only beside a wait of this length.
constexpr auto busy_spin_time = 10ms;

}  // namespace

/// On cache lines of its own, so that giving it a task moves one line.
class alignas(128) ThreadPool::Worker {
 public:
  Worker(uint32_t index, WaitCounter& done)
      : thread_([this, index, &done] { serve(index, done); }) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    give(nullptr, nullptr, false);
    thread_.join();
  }

  pthread_t handle() { return thread_.native_handle(); }

  void give(Task task, void* context, bool then_spins) {
    task_ = task;
    context_ = context;
    then_spins_ = then_spins;
    given_.advance();
  }

 private:
  void serve(uint32_t index, WaitCounter& done) {
    given_.await(1, 0us);  // It may still be on the CPU of the thread that started it.
    for (uint32_t next = 2; task_ != nullptr; ++next) {
      task_(context_, index);
      const auto spin_time = then_spins_ ? idle_spin_time : 0us;  // Before the next task comes.
      done.advance();
      given_.await(next, spin_time);
    }
  }

  WaitCounter given_;
  Task task_ = nullptr;
  void* context_ = nullptr;
  bool then_spins_ = false;
  std::thread thread_;
};

ThreadPool::ThreadPool(std::vector<uint32_t> cpus, bool oversubscribed)
    : cpus_(std::move(cpus)), callers_cpus_(allowed_cpus()), oversubscribed_(oversubscribed) {
  bool pinned = true;
  for (uint32_t thread = 1; thread < size(); ++thread) {
    try {
      workers_.push_back(std::make_unique<Worker>(thread, tasks_done_));
    } catch (const std::system_error& error) {
      throw Failed(fmt::format("could start only {} of {} threads ({}); lower `threads`", thread,
                               size(), error.what()));
    }
    pinned &= set_affinity(workers_.back()->handle(), {&cpus_[thread], 1});
  }
  pinned &= set_affinity(pthread_self(), {cpus_.data(), 1});
  if (!pinned) warn("the system would not pin threads to CPUs, so times may vary more");
}

ThreadPool::~ThreadPool() {
  workers_.clear();  // One may still be inside tasks_done_.
  set_affinity(pthread_self(), callers_cpus_);
}

void ThreadPool::run(uint32_t count, Task task, void* context) noexcept {
  const uint32_t others = std::clamp(count, 1U, size()) - 1;
  for (uint32_t other = 0; other < others; ++other) workers_[other]->give(task, context, spins_);
  task(context, 0);
  if (others > 0) tasks_done_.await(tasks_given_ += others, spins_ ? busy_spin_time : 0ms);
}

void ThreadPool::allow_spinning(bool allowed) noexcept {
  spins_ = allowed && !oversubscribed_;
  const Task nothing = [](void*, uint32_t) {};
  run(size(), nothing, nullptr);  // Threads learn of it with a task.
}

}  // namespace assay::cpu
