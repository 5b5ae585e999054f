#include "gpu_processes.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <set>

#include <unistd.h>

namespace assay::sensors {
namespace {

/// The kernel gives the first PID namespace this fixed number.
constexpr std::string_view outermost_namespace = "pid:[4026531836]";

bool is_among(int64_t id, const ProcessIds& ids) {
  return std::find(ids.begin(), ids.end(), id) != ids.end();
}

bool is_ending_worker(int64_t id) {
  // The fields of proc_pid_stat(5), counted from the one after the name.
  constexpr size_t flags = 6;
  constexpr size_t pending_signals = 28;
  constexpr uint64_t exiting = 0x4;
  constexpr uint64_t killed = 1U << (SIGKILL - 1);
  const std::string line = text_in(system_path("/proc/" + std::to_string(id) + "/stat"));
  const std::string start = std::to_string(id) + " (assay worker) ";
  if (!line.starts_with(start)) return false;
  const Words fields = split(line.substr(start.size()), ' ');
  const auto has = [&](size_t field, uint64_t bit) {
    return field < fields.size() && (std::strtoull(fields[field].c_str(), nullptr, 10) & bit) != 0;
  };
  return has(flags, exiting) || has(pending_signals, killed);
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
  if (ids_are_ours_)
    stuck_workers_ = static_cast<size_t>(std::ranges::count_if(listed_twice, is_ending_worker));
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
