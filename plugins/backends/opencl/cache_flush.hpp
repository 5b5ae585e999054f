// Empties the caches by reading a buffer that is larger than they are.
#pragma once

#include "buffer.hpp"
#include "kernel.hpp"

namespace assay::opencl {

class CacheFlush {
 public:
  explicit CacheFlush(const Session& session);

  void enqueue();

 private:
  uint64_t bytes_;
  uint64_t threads_;
  uint64_t uncounted_bytes_ = 0;
  DeviceBuffer zeros_;
  CompiledKernel kernel_;
};

}  // namespace assay::opencl
