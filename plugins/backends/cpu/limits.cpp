#include "limits.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include <fcntl.h>
#include <unistd.h>

namespace assay::cpu {
namespace {

/// Empty if it cannot be read.
std::string read_file(const std::string& path) {
  std::string text;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return text;
  std::array<char, 4096> chunk{};
  for (ssize_t got = 0; (got = read(file, chunk.data(), chunk.size())) > 0;) {
    text.append(chunk.data(), static_cast<size_t>(got));
  }
  close(file);
  return text;
}

/// Takes what comes before the first `separator` off the front of `text`.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

bool names(std::string_view comma_list, std::string_view name) {
  while (!comma_list.empty()) {
    if (take(comma_list, ',') == name) return true;
  }
  return false;
}

/// Nothing for "max" and "-1", which mean that there is no limit.
std::optional<uint64_t> number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  uint64_t value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ec != std::errc{}) return {};
  return value;
}

std::optional<uint64_t> number_after(std::string_view lines, std::string_view key) {
  while (!lines.empty()) {
    std::string_view line = take(lines, '\n');
    if (take(line, ' ') == key) return number(line);
  }
  return {};
}

template <class Number>
void tighten(std::optional<Number>& limit, Number to) {
  limit = std::min(limit.value_or(to), to);
}

struct Membership {
  std::string_view path;
  bool v1 = false;
};

/// Where both versions are mounted, a controller that v1 lists is not active in v2.
Membership membership(std::string_view lines, std::string_view controller) {
  Membership unified;
  while (!lines.empty()) {
    std::string_view line = take(lines, '\n');
    take(line, ':');
    const std::string_view controllers = take(line, ':');
    if (names(controllers, controller)) return {line, true};
    if (controllers.empty()) unified.path = line;
  }
  return unified;
}

/// The folders of a group and of those above it, as far up as they are mounted.
std::vector<std::string> group_folders(const std::string& root, std::string_view mounts,
                                       Membership group, std::string_view controller) {
  std::vector<std::string> folders;
  while (!mounts.empty()) {
    // id parent device top mount-point options... - type source controllers
    std::string_view line = take(mounts, '\n');
    for (int field = 0; field < 3; ++field) take(line, ' ');
    std::string_view top = take(line, ' ');
    const std::string mount_point = root + std::string(take(line, ' '));
    while (!line.empty() && take(line, ' ') != "-") continue;
    if (take(line, ' ') != (group.v1 ? "cgroup" : "cgroup2")) continue;
    take(line, ' ');
    if (group.v1 && !names(line, controller)) continue;

    // A container's mount shows only the part of the tree below `top`.
    if (top == "/") top = "";
    if (!group.path.starts_with(top)) continue;
    std::string_view below = group.path.substr(top.size());
    if (!take(below, '/').empty()) continue;
    folders.push_back(mount_point + "/");
    while (!below.empty()) folders.push_back(folders.back() + std::string(take(below, '/')) + "/");
    break;
  }
  return folders;
}

struct MemoryFiles {
  const char* limit;
  const char* usage;
  std::array<const char*, 2> file_pages;
};

constexpr std::array<MemoryFiles, 2> memory_files{{
    {"memory.max", "memory.current", {"active_file", "inactive_file"}},
    {"memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"total_active_file", "total_inactive_file"}},
}};

std::optional<uint64_t> memory_limit(const std::string& group, const MemoryFiles& files) {
  const auto limit = number(read_file(group + files.limit));
  if (limit && *limit >> 62U != 0) return {};  // How v1 says that there is none.
  return limit;
}

std::optional<uint64_t> meminfo_bytes(const std::string& root, std::string_view key) {
  const auto kibibytes = number_after(read_file(root + "/proc/meminfo"), key);
  return kibibytes ? std::optional(*kibibytes * 1024) : std::nullopt;
}

}  // namespace

Limits::Limits(std::string root) : root_(std::move(root)) {
  const std::string groups = read_file(root_ + "/proc/self/cgroup");
  const std::string mounts = read_file(root_ + "/proc/self/mountinfo");
  cpu_groups_ = group_folders(root_, mounts, membership(groups, "cpu"), "cpu");
  memory_groups_ = group_folders(root_, mounts, membership(groups, "memory"), "memory");
}

std::optional<double> Limits::cpu_quota() const {
  std::optional<double> cpus;
  for (const std::string& group : cpu_groups_) {
    std::string text = read_file(group + "cpu.max");
    if (text.empty()) {
      text = read_file(group + "cpu.cfs_quota_us") + " " + read_file(group + "cpu.cfs_period_us");
    }
    std::string_view fields = text;
    const uint64_t quota = number(take(fields, ' ')).value_or(0);
    const uint64_t period = number(fields).value_or(0);
    if (quota == 0 || period == 0) continue;
    tighten(cpus, static_cast<double>(quota) / static_cast<double>(period));
  }
  return cpus;
}

std::optional<uint64_t> Limits::memory_bytes() const {
  auto bytes = meminfo_bytes(root_, "MemTotal:");
  for (const std::string& group : memory_groups_) {
    for (const MemoryFiles& files : memory_files) {
      if (const auto limit = memory_limit(group, files)) tighten(bytes, *limit);
    }
  }
  return bytes;
}

std::optional<uint64_t> Limits::free_bytes() const {
  auto bytes = meminfo_bytes(root_, "MemAvailable:");
  for (const std::string& group : memory_groups_) {
    for (const MemoryFiles& files : memory_files) {
      const auto limit = memory_limit(group, files);
      if (!limit) continue;
      uint64_t used = number(read_file(group + files.usage)).value_or(0);
      const std::string statistics = read_file(group + "memory.stat");
      for (const char* key : files.file_pages) {
        used -= std::min(used, number_after(statistics, key).value_or(0));
      }
      tighten(bytes, *limit - std::min(*limit, used));
    }
  }
  return bytes;
}

std::optional<uint64_t> Limits::spare_bytes() const {
  const auto bytes = free_bytes();
  if (!bytes) return {};
  return *bytes - std::min(*bytes, memory_bytes().value_or(0) / 32);
}

}  // namespace assay::cpu
