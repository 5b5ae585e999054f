#include "isolation.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <assay/tensor.hpp>

#include "common/process.hpp"
#include "python_bridge/interpreter.hpp"

namespace assay::own {

FencedCopy::FencedCopy(std::span<const std::byte> from) {
  constexpr uint64_t fence_bytes = uint64_t{1} << 35U;  // Holds any 32-bit index of a double.
  const uint64_t pages_bytes = round_up(from.size(), static_cast<uint64_t>(sysconf(_SC_PAGESIZE)));
  void* start = mmap(nullptr, pages_bytes + 2 * fence_bytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw Failed("there are no addresses for a copy of its tensors");
  mapping_ = {static_cast<std::byte*>(start), pages_bytes + 2 * fence_bytes};
  if (mmap(&mapping_[fence_bytes], pages_bytes, PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
    munmap(start, mapping_.size());
    throw Failed("there is no memory for a copy of its tensors");
  }
  bytes_ = mapping_.subspan(fence_bytes, pages_bytes).last(from.size());
  std::ranges::copy(from, bytes_.begin());
}

FencedCopy::~FencedCopy() { munmap(mapping_.data(), mapping_.size()); }

bool returns_in_child(const std::function<void()>& task,
                      std::optional<std::chrono::seconds> limit) {
  static constexpr int returned = 77;  // A task that calls exit is unlikely to choose it.
  std::fflush(nullptr);
  std::optional<python::ForkGuard> forking(std::in_place);
  const Process child([&] {
    python::ForkGuard::in_child();
    forbid_core_dump();
    if (limit) {
      const int nowhere = open("/dev/null", O_WRONLY);
      for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    for (const int fatal : {SIGALRM, SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE, SIGABRT})
      std::signal(fatal, SIG_DFL);
    std::atexit([] { _exit(1); });  // It runs first: the others are the parent's.
    if (limit) alarm(static_cast<unsigned>(limit->count()));
    // OpenMP keeps a team for each thread that has used it, and fork copies none of their threads.
    std::thread(task).join();
    std::fflush(nullptr);
    _exit(returned);
  });
  forking.reset();
  return child.wait().status == returned;
}

}  // namespace assay::own
