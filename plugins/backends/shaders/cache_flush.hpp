// Empties the caches of a device that compiles HLSL, by reading other memory.
#pragma once

#include <array>
#include <memory>

#include <assay/backend.hpp>

namespace assay::shaders {

class CacheFlush {
 public:
  /// Both are the one device, which outlives this.
  CacheFlush(Device& device, HasCompiler& compiler);

  /// What will be left of the free memory once there is one. It is made after a case's tensors, and
  /// must not push them out of the device's memory.
  static uint64_t leaves_of(uint64_t free_bytes);

  void enqueue() { visit_lines(*sweep_); }

 private:
  void visit_lines(Kernel& kernel);

  HasCompiler& compiler_;
  std::array<std::unique_ptr<Buffer>, 2> parts_;
  std::unique_ptr<Kernel> fill_;
  std::unique_ptr<Kernel> sweep_;
};

}  // namespace assay::shaders
