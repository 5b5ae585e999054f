// A compiled WGSL entry point. Buffers bind in the order of the arguments; the scalars form one
// uniform struct, bound last.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "memory.hpp"
#include "wgsl_constants.hpp"
#include "wgsl_interface.hpp"

namespace assay::wgpu {

class Pipeline : public Kernel {
 public:
  Pipeline(Queue& queue, const assay_source& source);

  Value parameters() const override { return interface_.parameters; }

  /// Checks and binds a launch the first time that it sees it, and afterwards only records it.
  void launch(const assay_launch& launch);

 private:
  OwnedModule compile(const std::string& text);
  void create_layout();
  void create_pipeline(WGPUShaderModule module, const std::vector<Override>& overrides);
  bool is_true_of_block(const std::string& condition);
  void check_shape(const assay_launch& launch);
  OwnedBindGroup bind(const assay_launch& launch);

  Queue& queue_;
  std::string file_;
  std::string entry_;
  std::string constants_;  ///< WGSL that declares all that the workgroup's size may rest on.
  Interface interface_;
  OwnedBindGroupLayout layout_;
  OwnedPipeline pipeline_;
  std::array<uint64_t, 3> checked_block_{};
  std::vector<uint64_t> key_;  ///< Kept so that a launch allocates nothing.
  std::map<std::vector<uint64_t>, OwnedBindGroup> bound_;
};

}  // namespace assay::wgpu
