// Taking samples until a stop rule is met.
#pragma once

#include <optional>
#include <vector>

#include <assay/error.hpp>

#include "host/measure/method.hpp"
#include "host/measure/timing.hpp"

namespace assay::host {

struct Samples {
  std::vector<double> times_ns;
  std::vector<double> enqueue_ns;
  bool converged = false;        ///< False if a cap or a failure cut it short.
  std::optional<Error> failure;  ///< The samples before it are kept.
};

/// Told of each sample. `coefficient` is the stable rule's, once its window is full.
using SampleObserver =
    std::function<void(uint64_t index, double time_ns, std::optional<double> coefficient)>;

/// Each sample is one call of `timer`, for `batch` operations.
Samples take_samples(const StopRule& rule, uint64_t batch, const Timer& timer,
                     const SampleObserver& observer);

/// The operations per sample for `batch: auto`: 1, unless the timer is too coarse for one, or the
/// round could pass 2,000 samples.
uint64_t choose_batch(const StopRule& rule, Estimate operation, double resolution_ns);

}  // namespace assay::host
