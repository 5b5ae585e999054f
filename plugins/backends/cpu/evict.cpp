#include "evict.hpp"

#include <cstdint>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace assay::cpu {

#if defined(__x86_64__)

void evict(std::span<std::byte> bytes) noexcept {
  static const bool overlaps = [] {
    unsigned unused = 0;
    unsigned features = 0;
    __get_cpuid_count(7, 0, &unused, &features, &unused, &unused);
    return (features & bit_CLFLUSHOPT) != 0;
  }();
  for (size_t at = 0; at < bytes.size(); at += 64) {
    if (overlaps) {  // NOLINT(bugprone-branch-clone): it does not read the instructions.
      asm volatile("clflushopt %0" : "+m"(bytes[at]));
    } else {
      asm volatile("clflush %0" : "+m"(bytes[at]));
    }
  }
  asm volatile("mfence" ::: "memory");
}

#elif defined(__aarch64__)

void evict(std::span<std::byte> bytes) noexcept {
  uint64_t cache_type = 0;
  asm("mrs %0, ctr_el0" : "=r"(cache_type));
  const size_t line_bytes = size_t{4} << (cache_type >> 16U & 0xfU);
  for (size_t at = 0; at < bytes.size(); at += line_bytes) {
    asm volatile("dc civac, %0" ::"r"(&bytes[at]) : "memory");
  }
  asm volatile("dsb ish" ::: "memory");
}

#else

void evict(std::span<std::byte> /*bytes*/) noexcept {}

#endif

}  // namespace assay::cpu
