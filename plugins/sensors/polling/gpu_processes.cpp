#include "gpu_processes.hpp"

#include <algorithm>
#include <set>

#include <unistd.h>

namespace assay::sensors {
namespace {

/// The kernel gives the first PID namespace this fixed number.
constexpr std::string_view outermost_namespace = "pid:[4026531836]";

bool is_among(int64_t id, const ProcessIds& ids) {
  return std::find(ids.begin(), ids.end(), id) != ids.end();
}

}  // namespace

GpuProcesses::GpuProcesses(Words device_files)
    : device_files_(std::move(device_files)),
      ids_are_ours_(target_of(system_path("/proc/self/ns/pid")) == outermost_namespace) {}

size_t GpuProcesses::count_others(ProcessIds listed, const ProcessIds& ours) {
  size_t ours_on_gpu = 0;
  if (ids_are_ours_) {
    std::erase_if(listed, [&](int64_t id) { return is_among(id, ours); });
  } else if (!listed.empty()) {
    for (const int64_t id : ours) ours_on_gpu += may_use_gpu(id) ? 1U : 0U;
  }
  std::set<int64_t> listed_twice;
  for (const int64_t id : listed) {
    if (is_among(id, last_listed_)) listed_twice.insert(id);
  }
  last_listed_ = std::move(listed);
  const size_t ours_before = std::exchange(last_ours_on_gpu_, ours_on_gpu);
  return listed_twice.size() - std::min(listed_twice.size(), std::max(ours_on_gpu, ours_before));
}

bool GpuProcesses::may_use_gpu(int64_t process) const {
  if (process == getpid()) return false;  // It opens the driver only to watch.
  const std::string folder = "/proc/" + std::to_string(process);
  const Words descriptors = paths_in(folder + "/fd");
  // One that is ending has closed its files, while the driver may still be freeing its memory.
  if (descriptors.empty()) return exists(folder);
  for (const std::string& descriptor : descriptors) {
    const std::string target = target_of(descriptor);
    for (const std::string& file : device_files_) {
      if (target.starts_with(file)) return true;
    }
  }
  return false;
}

}  // namespace assay::sensors
