// A stand-in for libcuda.so.1, and what tests and other mocks may ask of it.
//
// Its devices are an H200, a second one that the first can reach, an A100, and a card newer than
// NVRTC. Each stream is a thread behind a queue of bounded depth. The host cannot touch its device
// memory. It loads real code, and runs a kernel by its name, from a few that it knows.
//
// Its clock keeps step with the host's, as timers are held against that. A small kernel or copy
// takes exactly `work_ns`; a large one, a library's kernel, a blocking kernel and a stream's wait
// for the host take as long as they really do. At a flush the clock jumps by `distraction_ns`,
// which no time may include. The default stream is a context's first, with which a real one is
// ordered.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

struct MockDriver {
  static constexpr double work_ns = 1000;
  static constexpr double distraction_ns = 1e10;
  static constexpr uint64_t memory_bytes = 1ULL << 30U;
  static constexpr int cache_bytes = 1 << 20;
  static constexpr size_t queue_depth = 1024;

  /// A kernel or a copy that has run.
  struct Work {
    const char* kernel;  ///< Null for a copy.
    double start_ns;
    double end_ns;
  };
  struct Launch {
    std::array<unsigned, 3> grid;
    std::array<unsigned, 3> block;
    unsigned shared_bytes;
    void** arguments;  ///< They last only as long as the launching call.
  };
  /// What the 128 bytes of a tensor map hold here.
  struct TensorMap {
    void* data = nullptr;
    uint64_t flags = UINT64_MAX;
    uint64_t type = 0, swizzle = 0, promotion = 0, fill = 0;
    std::array<uint64_t, 3> sizes{}, strides_bytes{}, box{};
    uint64_t unused = 0;
  };
  /// How the mock CUPTI loses records.
  enum class Loss { none, counted, silent, of_times };

  int start_result = 0;  ///< What cuInit returns.
  int version = 13000;
  int load_result = 0;           ///< What cuModuleLoadData returns.
  int library_version = 13000;   ///< The CUDA that a mock library says it is for.
  int library_start_result = 0;  ///< What creating its handle returns.

  int subscribe_result = 0;  ///< What CUPTI says to a new tool,
  int counting_result = 0;   ///< and to one that asks for counters.
  bool refuses_captured_copies = false;
  std::atomic<Loss> loss = Loss::none;
  std::atomic<bool> tracing = false;
  std::atomic<int> traces_started = 0;
  const char* chip = "GH100";
  bool has_persisting_lines = true;  ///< Cards before Ampere do not.
  int hip_version = 70'100'002;
  std::atomic<void (*)(const Work&)> observe = nullptr;

  std::atomic<int> contexts_made = 0;
  std::atomic<int> live_handles = 0;  ///< Memory, streams, events and modules.
  std::atomic<int> misuses = 0;       ///< Calls refused for a wrong context, handle or argument.
  std::atomic<uint64_t> pinned_bytes = 0;
  std::atomic<uint64_t> flushed_bytes = 0;
  std::atomic<bool> lines_persist = false;  ///< A kernel sets it, and a flush cannot evict them.
  std::atomic<int> incomplete_flushes = 0;
  std::atomic<int> blocking_timeouts = 0;
  std::atomic<int> system_fences = 0;  ///< HIP's events that made writes visible to the host.
  std::string last_code;               ///< The first bytes of the last module.

  /// A test's stand-in for the kernel of that name: given a launch, it returns the work.
  std::string own_kernel_name{};
  std::function<std::function<void()>(const Launch&)> own_kernel{};

  /// Puts a library's kernel on a stream. Returns a CUresult.
  int (*enqueue)(void* stream, std::function<void()> kernel) = nullptr;
  /// Where a kernel finds those bytes, or null unless they lie within one allocation.
  void* (*reach)(const void* address, uint64_t bytes) = nullptr;
};

/// Its symbol is plain, for dlsym.
MockDriver& mock_driver() __asm__("mock_driver");
