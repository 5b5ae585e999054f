#include "limits.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "sysfs/system_file.hpp"

namespace assay::cpu {
namespace {

/// Unlike a SystemFile it reads to the end, as the kernel gives mountinfo a page at a time.
std::string text_in(const std::string& path) {
  return std::string(trim(try_read_file(path).value_or("")));
}

/// Nothing for "max", "-1" or 2^62 and more, which all mean that there is no limit.
std::optional<uint64_t> amount_of(std::string_view text) {
  const sysfs::Reading number = sysfs::integer_of(text);
  if (!number || *number < 0 || *number >= 0x1p62) return {};
  return static_cast<uint64_t>(*number);
}

template <class Number>
void tighten(std::optional<Number>& limit, Number to) {
  limit = std::min(limit.value_or(to), to);
}

struct Membership {
  std::string path;
  bool v1 = false;
};

/// Where both versions are mounted, a controller that v1 lists is not active in v2.
Membership membership(const std::string& root, const std::string& controller) {
  Membership unified;
  for (const std::string& line : split(text_in(root + "/proc/self/cgroup"), '\n')) {
    const Words fields = split(line, ':');  // id:controllers:path
    if (fields.size() < 3) continue;
    const std::string path = line.substr(fields[0].size() + fields[1].size() + 2);
    if (contains(split(fields[1], ','), controller)) return {path, true};
    if (fields[1].empty()) unified.path = path;
  }
  return unified;
}

/// The folders of our group and of those above it, as far up as they are mounted.
Words group_folders(const std::string& root, const std::string& controller) {
  const Membership group = membership(root, controller);
  for (const std::string& line : split(text_in(root + "/proc/self/mountinfo"), '\n')) {
    // id parent device top mount-point options... - type source controllers
    const Words fields = split(line, ' ');
    const auto dash = std::ranges::find(fields, "-");
    if (dash - fields.begin() < 5 || fields.end() - dash < 2) continue;
    if (dash[1] != (group.v1 ? "cgroup" : "cgroup2")) continue;
    if (group.v1 && !contains(split(fields.back(), ','), controller)) continue;

    // A container's mount shows only the part of the tree below `top`.
    const std::string top = fields[3] == "/" ? "" : fields[3];
    if (!(group.path + "/").starts_with(top + "/")) continue;
    Words folders{root + fields[4] + "/"};
    for (const std::string& name : split(group.path.substr(top.size()), '/')) {
      if (!name.empty()) folders.push_back(folders.back() + name + "/");
    }
    return folders;
  }
  return {};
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

std::optional<uint64_t> meminfo_bytes(const std::string& root, std::string_view key) {
  const auto kibibytes = amount_of(sysfs::word_after(text_in(root + "/proc/meminfo"), key));
  return kibibytes ? std::optional(*kibibytes * 1024) : std::nullopt;
}

}  // namespace

Limits::Limits(std::string root)
    : root_(std::move(root)),
      cpu_groups_(group_folders(root_, "cpu")),
      memory_groups_(group_folders(root_, "memory")) {}

std::optional<double> Limits::cpu_quota() const {
  std::optional<double> cpus;
  for (const std::string& group : cpu_groups_) {
    std::string text = text_in(group + "cpu.max");
    if (text.empty()) {
      text = text_in(group + "cpu.cfs_quota_us") + " " + text_in(group + "cpu.cfs_period_us");
    }
    std::string_view fields = text;
    const uint64_t quota = amount_of(sysfs::take_word(fields)).value_or(0);
    const uint64_t period = amount_of(sysfs::take_word(fields)).value_or(0);
    if (quota == 0 || period == 0) continue;
    tighten(cpus, static_cast<double>(quota) / static_cast<double>(period));
  }
  return cpus;
}

std::optional<uint64_t> Limits::memory_bytes() const {
  auto bytes = meminfo_bytes(root_, "MemTotal:");
  for (const std::string& group : memory_groups_) {
    for (const MemoryFiles& files : memory_files) {
      if (const auto limit = amount_of(text_in(group + files.limit))) tighten(bytes, *limit);
    }
  }
  return bytes;
}

std::optional<uint64_t> Limits::free_bytes() const {
  auto bytes = meminfo_bytes(root_, "MemAvailable:");
  for (const std::string& group : memory_groups_) {
    for (const MemoryFiles& files : memory_files) {
      const auto limit = amount_of(text_in(group + files.limit));
      if (!limit) continue;
      uint64_t used = amount_of(text_in(group + files.usage)).value_or(0);
      const std::string statistics = text_in(group + "memory.stat");
      for (const char* key : files.file_pages) {
        used -= std::min(used, amount_of(sysfs::word_after(statistics, key)).value_or(0));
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
