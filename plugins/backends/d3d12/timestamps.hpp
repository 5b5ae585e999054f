// Timing by the device's own clock.
#pragma once

#include "memory.hpp"
#include "shaders/timestamps.hpp"

namespace assay::d3d12::ASSAY_D3D12_NAMESPACE {

class TimestampQueries final : public shaders::Timestamps {
 public:
  /// Throws Unsupported if the queue has no clock.
  explicit TimestampQueries(Queue& queue);

 private:
  void finish() override { queue_.finish(); }
  void begin_span() override;
  std::array<uint64_t, 2> end_span() override;

  Queue& queue_;
  Owner<ID3D12QueryHeap> queries_;
  Allocation ticks_;
};

}  // namespace assay::d3d12::ASSAY_D3D12_NAMESPACE
