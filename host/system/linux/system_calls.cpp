// The functions of platform.hpp that are a system call, or a file under /proc or /sys.
#include <climits>
#include <csignal>
#include <cstdio>

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/files.hpp"
#include "host/system/platform.hpp"

namespace assay::host {
namespace {

bool write_setting(const char* path, std::string_view text) {
  const Descriptor file(open(path, O_WRONLY | O_CLOEXEC));
  return write(file.get(), text.data(), text.size()) > 0;
}

/// From a line such as "VmHWM:  1234 kB".
std::optional<uint64_t> bytes_after(const char* path, std::string_view label) {
  const std::string text = try_read_file(path).value_or("");
  const size_t at = text.find(label);
  if (at == std::string::npos) return std::nullopt;
  return std::stoull(text.substr(at + label.size())) * 1024;
}

}  // namespace

std::string running_executable() { return "/proc/self/exe"; }

void set_process_name(const char* name) { prctl(PR_SET_NAME, name); }

void die_when_closed(int pipe_reader) {
  const pid_t owner = getpgrp() == getpid() ? -getpid() : getpid();
  fcntl(pipe_reader, F_SETOWN, owner);
  fcntl(pipe_reader, F_SETSIG, SIGKILL);
  fcntl(pipe_reader, F_SETFL, O_ASYNC);
  // No signal comes for a pipe that was closed before that.
  pollfd state{pipe_reader, 0, 0};
  if (poll(&state, 1, 0) == 1 && (state.revents & POLLHUP) != 0) kill(owner, SIGKILL);
}

void raise_oom_score() { write_setting("/proc/self/oom_score_adj", "1000"); }

void close_descriptors_from(int first) {  // closefrom() needs glibc 2.34.
  for (const std::string& path : files_in("/proc/self/fd", "")) {
    if (const int descriptor = std::stoi(name_in(path)); descriptor >= first) close(descriptor);
  }
}

CpuSet allowed_cpus() noexcept {
  CpuSet cpus;
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) return cpus;
  for (size_t cpu = 0; cpu < cpus.size(); ++cpu) cpus[cpu] = CPU_ISSET(cpu, &mask) != 0;
  return cpus;
}

void pin_thread(const CpuSet& cpus) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (size_t cpu = 0; cpu < cpus.size(); ++cpu) {
    if (cpus[cpu]) CPU_SET(cpu, &mask);
  }
  if (cpus.any()) sched_setaffinity(0, sizeof mask, &mask);
}

CpuSet cpus_near(const std::string& pci_address) {
  const std::string path = system_path("/sys/bus/pci/devices/" + pci_address + "/local_cpulist");
  CpuSet cpus;
  for (const std::string& range : split(try_read_file(path).value_or(""), ',')) {  // "0-15,32"
    size_t first = 0;
    size_t last = 0;
    const int ends = std::sscanf(range.c_str(), "%zu-%zu", &first, &last);
    if (ends == 1) last = first;
    for (size_t cpu = first; ends > 0 && cpu <= last && cpu < cpus.size(); ++cpu) cpus.set(cpu);
  }
  return cpus;
}

std::optional<uint64_t> total_memory_bytes() { return bytes_after("/proc/meminfo", "MemTotal:"); }

std::optional<uint64_t> available_memory_bytes() {
  return bytes_after("/proc/meminfo", "MemAvailable:");
}

std::optional<uint64_t> peak_memory_bytes() { return bytes_after("/proc/self/status", "VmHWM:"); }

bool reset_peak_memory() { return write_setting("/proc/self/clear_refs", "5"); }  // See proc(5).

bool copy_access_list(const std::string& from, int to) {
  constexpr const char* name = "system.posix_acl_access";
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t bytes = getxattr(from.c_str(), name, list.data(), list.size());
  if (bytes > 0) return fsetxattr(to, name, list.data(), static_cast<size_t>(bytes), 0) == 0;
  fremovexattr(to, name);
  return true;
}

}  // namespace assay::host
