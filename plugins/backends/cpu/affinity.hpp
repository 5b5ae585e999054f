// Which CPUs a thread may run on.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <pthread.h>

namespace assay::cpu {

/// The calling thread's, by the system's numbers, in rising order.
std::vector<uint32_t> allowed_cpus();

/// False if the system refuses.
bool set_affinity(pthread_t thread, std::span<const uint32_t> cpus);

}  // namespace assay::cpu
