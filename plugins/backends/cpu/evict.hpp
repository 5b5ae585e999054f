// Taking memory out of the caches by address, which needs no buffer the size of a cache.
#pragma once

#include <cstddef>
#include <span>

namespace assay::cpu {

#if defined(__x86_64__) || defined(__aarch64__)
inline constexpr bool can_evict = true;
#else
inline constexpr bool can_evict = false;
#endif

/// When it returns, `bytes`, which start on a line, are written back and in no core's caches.
void evict(std::span<std::byte> bytes) noexcept;

}  // namespace assay::cpu
