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

  void enqueue() { visit_lines(*sweep_); }

 private:
  void visit_lines(Kernel& kernel);

  HasCompiler& compiler_;
  std::array<std::unique_ptr<Buffer>, 2> parts_;
  std::unique_ptr<Kernel> fill_;
  std::unique_ptr<Kernel> sweep_;
};

}  // namespace assay::shaders
