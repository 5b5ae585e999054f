// The host's side of kernels/portable/rows.h.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels.hpp"

namespace assay::portable {

struct RowBlock {
  /// The knob `threads`, for a row of `elements`.
  static Value knobs(const Job& job, uint64_t elements) {
    const uint64_t enough = std::max<uint64_t>(std::bit_ceil(elements), 32);
    const uint64_t threads = is_cpu(job) ? 1 : std::min(streaming_threads(job), enough);
    return Value::Map{{"threads", knob_values(threads, {32, 64, 128, 256})}};
  }

  /// Packs are as wide as divides `length`, up to a GPU's widest load or a CPU's vector.
  RowBlock(const Value& knobs, assay_dtype type, uint64_t length)
      : dtype(type),
        threads(power_of_two(knobs, "threads", 1, 1024)),
        lanes(std::min<uint64_t>((threads == 1 ? 32 : 16) / dtype_bytes(type),
                                 uint64_t{1} << std::countr_zero(length))) {}

  KernelSource source(const char* entry, Value::Map defines = {}) const {
    defines.insert(defines.end(),
                   {{"THREADS", threads}, {"LANES", lanes}, {"TYPE", dtype_name(dtype)}});
    return {entry, {"rows.h"}, computed_in(dtype), std::move(defines)};
  }

  assay_dtype dtype;
  uint64_t threads;
  uint64_t lanes;
};

}  // namespace assay::portable
