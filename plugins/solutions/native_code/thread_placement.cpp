#include "thread_placement.hpp"

#include <atomic>
#include <utility>

#include <sys/stat.h>
#include <unistd.h>

namespace assay::native {
namespace {

uint64_t threads_in_process() {
  struct stat status {};
  return stat("/proc/self/task", &status) == 0 ? status.st_nlink : 0;
}

void move_caller(const Threads::Mask& cpus) { sched_setaffinity(0, sizeof cpus, cpus.data()); }

template <class Function>
Function* function_in(const std::function<void*(const char*)>& find, const char* name) {
  return reinterpret_cast<Function*>(find(name));
}

}  // namespace

ThreadPlacement::ThreadPlacement(const Job& job)
    : threads_(job), threads_before_(threads_in_process()) {
  sched_getaffinity(0, sizeof cpus_before_, cpus_before_.data());
  for (uint32_t thread = 0; thread < threads_.count(); ++thread) {
    const Threads::Mask one = threads_.mask_of(thread);
    CPU_OR_S(sizeof one, device_cpus_.data(), device_cpus_.data(), one.data());
  }
  free_caller();
}

ThreadPlacement::~ThreadPlacement() {
  end_team();
  pin_caller();
}

void ThreadPlacement::place_team(const std::function<void*(const char*)>& find) {
  free_caller();  // With OMP_PROC_BIND, the runtime moved it as it loaded.
  auto* parallel =
      function_in<void(void (*)(void*), void*, unsigned, unsigned)>(find, "GOMP_parallel");
  auto* set_count = function_in<void(int)>(find, "omp_set_num_threads");
  if (parallel == nullptr || set_count == nullptr) return;
  has_team_ = true;
  pause_team_ = function_in<int(int)>(find, "omp_pause_resource_all");
  set_count(static_cast<int>(threads_.count()));
  if (auto* set_dynamic = function_in<void(int)>(find, "omp_set_dynamic")) set_dynamic(0);

  auto* thread_number = function_in<int()>(find, "omp_get_thread_num");
  std::atomic<uint32_t> size = 0;
  auto take_place = [&] {
    if (const int thread = thread_number(); thread > 0)
      threads_.take_place_of(static_cast<uint32_t>(thread));
    ++size;
  };
  parallel([](void* task) { (*static_cast<decltype(take_place)*>(task))(); }, &take_place,
           threads_.count(), 0);
  if (size == threads_.count()) return;
  end_team();
  throw Unsupported("OpenMP will not start " + std::to_string(threads_.count()) +
                    " threads; ask for fewer with `threads`");
}

void ThreadPlacement::end_team() {
  constexpr int omp_pause_soft = 1;
  if (pause_team_ != nullptr) std::exchange(pause_team_, nullptr)(omp_pause_soft);
}

void ThreadPlacement::pin_caller() const { move_caller(cpus_before_); }

void ThreadPlacement::free_caller() const { move_caller(device_cpus_); }

bool ThreadPlacement::has_threads_left() const {
  for (int attempt = 0; attempt < 50; ++attempt) {
    if (threads_in_process() <= threads_before_) return false;
    usleep(100);  // A thread that has been joined takes a moment to go.
  }
  return true;
}

}  // namespace assay::native
