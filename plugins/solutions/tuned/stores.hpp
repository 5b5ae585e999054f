// The knob `stores`: whether a kernel's output goes through the caches, or past them.
#pragma once

#include "cache_size.hpp"
#include "knobs.hpp"
#include "thread_ranges.hpp"

namespace assay::tuned {

/// Streaming pays once the tensors cannot stay in the cache.
inline Value store_choices(const Job& job) {
  const bool fits = tensor_bytes(job) <= usable_cache_bytes(job.facts(), is_virtual_machine());
  return knob_values(fits ? "cached" : "streaming", {"cached", "streaming"});
}

inline bool chose_streaming(const Value& knobs) {
  if (knobs["stores"] == Value("streaming")) return true;
  if (knobs["stores"] == Value("cached")) return false;
  throw Invalid("the knob stores must be cached or streaming");
}

}  // namespace assay::tuned
