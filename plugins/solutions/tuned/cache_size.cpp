#include "cache_size.hpp"

#include <algorithm>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace assay::tuned {

bool is_virtual_machine() {
#if defined(__x86_64__)
  constexpr unsigned hypervisor_bit = 1U << 31U;
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && (ecx & hypervisor_bit) != 0;
#else
  return false;
#endif
}

uint64_t usable_cache_bytes(const Value& facts, bool in_virtual_machine) {
  // A core's share is up to 5 MiB on most servers. A small guest gets more while others are idle.
  constexpr uint64_t core_bytes = 5 << 20;
  constexpr uint64_t usual_bytes = 32 << 20;
  const uint64_t stated = facts["cache_bytes"].otherwise(usual_bytes).count();
  const uint64_t share = core_bytes * facts["compute_units"].otherwise(1).count();
  return in_virtual_machine ? std::min(stated, std::max(share, usual_bytes)) : stated;
}

}  // namespace assay::tuned
