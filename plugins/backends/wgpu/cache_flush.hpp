// Empties the device's caches by reading other memory.
#pragma once

#include <array>
#include <memory>

#include "kernel.hpp"

namespace assay::wgpu {

class CacheFlush {
 public:
  CacheFlush(Queue& queue, Memory& memory);

  void enqueue() { visit_lines(*sweep_); }

 private:
  void visit_lines(Pipeline& kernel);

  std::array<std::unique_ptr<Allocation>, 2> parts_;
  std::unique_ptr<Pipeline> sweep_;
};

}  // namespace assay::wgpu
