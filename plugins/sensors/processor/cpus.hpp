// CPUs, by the system's numbers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace assay::sensors {

using Cpus = std::vector<uint32_t>;

/// Those that exist and that this process may use, in rising order.
Cpus usable_cpus();

std::string folder_of_cpu(uint32_t cpu);

/// At most `most` of them, evenly spaced and starting with the first.
Cpus spread(const Cpus& cpus, size_t most);

}  // namespace assay::sensors
