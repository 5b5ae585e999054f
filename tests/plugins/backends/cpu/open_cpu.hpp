// The cpu backend's device, opened through its C tables, and a look at this process's threads.
#pragma once

#include <cstdlib>
#include <map>
#include <vector>

#include <dirent.h>
#include <sched.h>

#include <assay/abilities/native.h>
#include <assay/abilities/threads.h>
#include <assay/error.hpp>

#include "tests/support/rig.hpp"

namespace assay::test {

class OpenCpu {
 public:
  explicit OpenCpu(int64_t threads, uint32_t index = 0) {
    call(backend.open, backend.data, index, ValueView(Value::Map{{"threads", threads}}).get(),
         &device);
  }
  OpenCpu(const OpenCpu&) = delete;
  OpenCpu& operator=(const OpenCpu&) = delete;
  ~OpenCpu() {
    for (assay_buffer* buffer : buffers_) backend.release(device, buffer);
    backend.close(device);
  }

  template <class Table>
  const Table& ability(const char* name) const {
    return *static_cast<const Table*>(backend.ability(backend.data, name));
  }
  int cpu_of(uint32_t thread) const {
    return static_cast<int>(ability<assay_threads>(ASSAY_THREADS).cpu(device, thread));
  }

  assay_buffer* allocate(uint64_t bytes, uint32_t place = ASSAY_PLACE_DEVICE) {
    assay_buffer* buffer = nullptr;
    call(backend.allocate, device, bytes, place, 0U, &buffer);
    return buffers_.emplace_back(buffer);
  }

  const assay_backend& backend = backend_named("cpu");
  assay_device* device = nullptr;

 private:
  std::vector<assay_buffer*> buffers_;
};

/// The CPUs that a thread may run on; 0 is the calling one.
inline std::vector<int> cpus_of(pid_t thread = 0) {
  cpu_set_t mask{};
  sched_getaffinity(thread, sizeof mask, &mask);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
  }
  return cpus;
}

/// Each of this process's threads, by its id, with its CPUs.
inline std::map<pid_t, std::vector<int>> living_threads() {
  std::map<pid_t, std::vector<int>> threads;
  DIR* folder = opendir("/proc/self/task");
  while (const dirent* entry = readdir(folder)) {
    if (const pid_t id = std::atoi(entry->d_name); id != 0) threads[id] = cpus_of(id);
  }
  closedir(folder);
  return threads;
}

}  // namespace assay::test
