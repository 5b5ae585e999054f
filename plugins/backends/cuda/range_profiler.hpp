// The half of CUPTI's profiler that drives the card. It replays the operation for each pass
// itself, so that the kernels run together as when they are timed, and flushes are not counted.
#pragma once

#include <cupti_range_profiler.h>

#include "cuda_family/driver.hpp"
#include "metric_set.hpp"

namespace assay::cuda {

/// On the calling thread's context.
class RangeProfiler {
 public:
  explicit RangeProfiler(uint32_t device);

  const std::string& chip() const { return chip_; }
  uint64_t spans_counted() const { return spans_counted_; }
  MetricSet no_metrics() const { return {chip_, availability_}; }

  /// The metrics' values for one span.
  std::vector<double> count(const MetricSet& metrics, const Image& schedule, const Spans& spans);

 private:
  CUcontext context_;
  gpu::Owned started_;
  std::string chip_;
  Image availability_;
  uint64_t spans_counted_ = 0;
};

}  // namespace assay::cuda
