#include "affinity.hpp"

#include <array>

#include <sched.h>

#include "common/descriptor.hpp"

namespace assay::cpu {
namespace {

/// One cpu_set_t stops at 1,024 CPUs; Linux goes up to 8,192.
using Mask = std::array<cpu_set_t, 8>;

}  // namespace

std::vector<uint32_t> allowed_cpus() {
  Mask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0)
    fail_system("cannot read the CPU affinity mask");
  std::vector<uint32_t> cpus;
  for (uint32_t cpu = 0; cpu < 8 * sizeof mask; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

bool set_affinity(pthread_t thread, std::span<const uint32_t> cpus) {
  Mask mask{};
  for (const uint32_t cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  return pthread_setaffinity_np(thread, sizeof mask, mask.data()) == 0;
}

}  // namespace assay::cpu
