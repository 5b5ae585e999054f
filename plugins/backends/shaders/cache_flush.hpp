// Empties the caches of a device that compiles shaders, by reading other memory.
#pragma once

#include <array>
#include <memory>

#include <assay/backend.hpp>

namespace assay::shaders {

/// Its entries `fill` and `sweep` visit one cache line in each thread.
struct FlushShader {
  const char* language;
  const char* file;
  uint64_t threads;  ///< Of a block. The text gets it as BLOCK.
  const char* text;
};

extern const FlushShader hlsl_flush;

class CacheFlush {
 public:
  /// Both are the one device, which outlives this.
  CacheFlush(Device& device, HasCompiler& compiler, const FlushShader& shader = hlsl_flush);

  /// What will be left of the free memory once there is one. It is made after a case's tensors, and
  /// must not push them out of the device's memory.
  static uint64_t leaves_of(uint64_t free_bytes);

  void enqueue() { visit_lines(*sweep_); }

 private:
  void visit_lines(Kernel& kernel);

  HasCompiler& compiler_;
  uint64_t threads_;
  std::array<std::unique_ptr<Buffer>, 2> parts_;
  std::unique_ptr<Kernel> fill_;
  std::unique_ptr<Kernel> sweep_;
};

}  // namespace assay::shaders
