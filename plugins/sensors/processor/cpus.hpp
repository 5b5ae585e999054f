// CPUs, by the system's numbers.
#pragma once

#include "sensing/system_file.hpp"

namespace assay::sensing {

using Cpus = std::vector<uint32_t>;

inline std::string folder_of_cpu(uint32_t cpu) {
  return system_path("/sys/devices/system/cpu/cpu" + std::to_string(cpu));
}

/// At most `most` of them, evenly spaced and starting with the first.
inline Cpus spread(const Cpus& cpus, size_t most) {
  Cpus chosen(std::min(most, cpus.size()));
  for (size_t at = 0; at < chosen.size(); ++at) chosen[at] = cpus[at * cpus.size() / chosen.size()];
  return chosen;
}

}  // namespace assay::sensing
