// The timer `timestamps`, from the queries at the two ends of a compute pass.
#pragma once

#include <array>

#include "memory.hpp"
#include "shaders/timestamps.hpp"

namespace assay::wgpu {

class Timestamps final : public shaders::Timestamps {
 public:
  /// Throws Unsupported if the adapter has no such queries.
  Timestamps(Queue& queue, Memory& memory);

 private:
  void finish() override { queue_.finish(); }
  void begin_span() override { queue_.begin_span(queries_.get()); }
  std::array<uint64_t, 2> end_span() override;

  Queue& queue_;
  Memory& memory_;
  OwnedQuerySet queries_;
  OwnedBuffer ticks_;
};

}  // namespace assay::wgpu
