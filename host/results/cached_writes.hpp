// An operation ends once its writes are in the cache, so the memory has not delivered all of the
// bytes that it counts.
#pragma once

#include <algorithm>

#include "host/abi/facts.hpp"
#include "host/results/round.hpp"

namespace assay::host {

inline constexpr const char* cached_writes_metric = "cached_write_bytes";

/// The most of an operation's writes that a cache which was cold can still hold at its end.
inline uint64_t cached_write_bytes(const Work& work, const Value& facts) {
  // A processor reads each line that it writes into its cache, so its memory moves those bytes too.
  if (Facts(facts).is_cpu()) return 0;
  // Where the cache is not stated: the largest that GPUs have, alone and for their memory.
  constexpr uint64_t largest_cache_bytes = 256 << 20;
  const uint64_t for_memory = Facts(facts).memory_bytes().value_or(UINT64_MAX) / 128;
  const uint64_t unstated_bytes = std::min(largest_cache_bytes, for_memory);
  return std::min(work.write_bytes, Facts(facts).cache_bytes().value_or(unstated_bytes));
}

/// The bytes of one operation that count towards a bandwidth.
inline double delivered_bytes(const Round& round) {
  const double cached = round.metrics[cached_writes_metric].otherwise(0).real();
  return round.work ? round.work->bytes_moved() - cached : 0;
}

}  // namespace assay::host
