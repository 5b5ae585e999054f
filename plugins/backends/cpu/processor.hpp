// The part of the host's processors that this process may use.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace assay::cpu {

/// What is unknown is empty or 0.
struct Processor {
  std::string name;
  std::string vendor;
  std::string instruction_sets;
  /// In the order that threads take them: one of every core, and only then their siblings.
  std::vector<uint32_t> cpus;
  uint64_t cores = 0;
  uint64_t sockets = 0;
  uint64_t numa_nodes = 0;
  std::array<uint64_t, 3> level_bytes{};  ///< One data cache of each level, from L1.
  uint64_t last_level_bytes = 0;          ///< All caches of the last level together.
};

/// Found on the first call, which comes before the backend pins the calling thread.
const Processor& this_processor();

}  // namespace assay::cpu
