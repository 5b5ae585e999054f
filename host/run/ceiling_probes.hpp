// Running the catalogue's probes on one device, with one count of threads.
#pragma once

#include "host/analysis/roofline.hpp"
#include "host/plan/plan.hpp"

namespace assay::host {

/// How much faster than the memory a pass over tensors must be, to have come from the cache.
inline constexpr double cache_gain = 1.3;

/// Changes with the probe for `fact`, and with each plugin that it may run on that backend.
std::string probe_stamp(const PlannedCase& on, const std::string& fact, const Inventory& inventory);

/// The rate of the fastest sample of the probes for `fact`; nothing if none ran and was right.
/// `on` is any case on that device with those threads.
std::optional<MeasuredCeiling> probe_ceiling(const PlannedCase& on, const std::string& fact,
                                             const CacheSize& cache, const Inventory& inventory);

/// The most bytes that are read clearly faster from a warm cache than from a cold one. The device
/// must state its cache.
std::optional<MeasuredCeiling> probe_cache(const PlannedCase& on, const Inventory& inventory);

/// The median time of an empty kernel, timed in the same way as a case that had `method`.
std::optional<double> probe_launch(const PlannedCase& on, const MethodUsed& method,
                                   const Inventory& inventory);

/// The best GB/s of streaming kernels on about that many bytes, with a warm cache.
std::optional<double> probe_streaming(const PlannedCase& on, uint64_t bytes,
                                      const Inventory& inventory);

}  // namespace assay::host
