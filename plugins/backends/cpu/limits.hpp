// What the system lets this process use, by /proc/meminfo and its control groups, v1 or v2.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace assay::cpu {

/// A limit may be set on the process's own group or on any above it. The tightest one counts.
class Limits {
 public:
  /// Finds the groups. `root` is put before every path.
  explicit Limits(std::string root = "");

  /// How many CPUs' worth of time it may use, if there is a quota.
  std::optional<double> cpu_quota() const;
  std::optional<uint64_t> memory_bytes() const;
  /// What it could allocate now. File pages count as free, because the kernel gives them up.
  std::optional<uint64_t> free_bytes() const;
  /// The same less a 32nd of all memory, which is left for page tables, the rest of this process
  /// and other programs. Linux grants more than it has, and then kills a process that touches it.
  std::optional<uint64_t> spare_bytes() const;

 private:
  std::string root_;
  std::vector<std::string> cpu_groups_;
  std::vector<std::string> memory_groups_;
};

}  // namespace assay::cpu
