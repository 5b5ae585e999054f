#include "host/verify/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "host/system/platform.hpp"

namespace assay::host {
namespace {

constexpr uint64_t most_threads =
    32;  // Each holds chunks of tensors, and memory bounds them anyway.

const CpuSet starting_cpus = allowed_cpus();

/// A backend may have pinned the calling thread, and new threads would inherit that.
class Unpinned {
 public:
  Unpinned() { pin_thread(starting_cpus); }
  ~Unpinned() { pin_thread(pinned_); }

 private:
  CpuSet pinned_ = allowed_cpus();
};

}  // namespace

void parallel_for(uint64_t count, const std::function<void(uint64_t)>& task) {
  const uint64_t cpus = starting_cpus.count();
  const uint64_t wanted = std::max<uint64_t>(std::min({count, cpus, most_threads}), 1);
  // Long runs first, and shorter ones towards the end, so that the threads finish together.
  const auto run_length = [&](uint64_t first) {
    const uint64_t left = count - first;
    return std::min(left, std::max({left / (2 * wanted), count / (16 * wanted), uint64_t{1}}));
  };

  std::atomic<uint64_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (uint64_t first = next; first < count && !failed; first = next) {
        const uint64_t end = first + run_length(first);
        if (!next.compare_exchange_strong(first, end)) continue;
        for (uint64_t index = first; index < end && !failed; ++index) task(index);
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };

  std::vector<std::jthread> threads;
  if (wanted > 1) {
    const Unpinned unpinned;
    while (threads.size() + 1 < wanted) threads.emplace_back(work);
  }
  work();
  threads.clear();
  if (failure) std::rethrow_exception(failure);
}

void on_every_cpu(const std::function<void()>& task) {
  std::vector<std::jthread> threads;
  for (size_t cpu = 0; cpu < starting_cpus.size(); ++cpu) {
    if (!starting_cpus[cpu]) continue;
    threads.emplace_back([&task, cpu] {
      pin_thread(CpuSet().set(cpu));
      task();
    });
  }
}

}  // namespace assay::host
