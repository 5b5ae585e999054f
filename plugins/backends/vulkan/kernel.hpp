// A compute shader, with a pipeline for each block that it is launched with.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "constants.hpp"
#include "memory.hpp"
#include "shaders/interface.hpp"

namespace assay::vulkan {

class Shader : public Kernel {
 public:
  Shader(Queue& queue, Memory& memory, const assay_source& source);
  ~Shader() override { queue_.finish_quietly(); }

  Value parameters() const override { return shaders::parameters_of(interface_); }

  /// Checks, specialises and binds a launch the first time that it sees it, and afterwards only
  /// records it. The host's first run of an operation is untimed, so none of that is in a sample,
  /// and nor is the compiling that some drivers leave to a pipeline's first dispatch.
  void launch(const assay_launch& launch);

 private:
  using OwnedPipeline = Owned<VkPipeline, &Api::vkDestroyPipeline>;

  struct BoundLaunch {
    VkPipeline pipeline = nullptr;
    std::vector<std::byte> push_constants;
    std::unique_ptr<Allocation> uniforms;
    Owned<VkDescriptorPool, &Api::vkDestroyDescriptorPool> pool;
    VkDescriptorSet set = nullptr;  ///< Null if the shader binds nothing.
  };

  void check_interface() const;
  void create_layout();
  VkPipeline pipeline_for(const assay_launch& launch);
  OwnedPipeline create_pipeline(const Constants& constants, const assay_launch& launch) const;
  BoundLaunch bind(const assay_launch& launch);
  void create_set(const std::vector<VkDescriptorBufferInfo>& ranges, BoundLaunch& bound) const;
  VkDescriptorType descriptor_type(size_t binding) const;

  Queue& queue_;
  Memory& memory_;
  std::string file_;
  std::string entry_;
  Module module_;
  Constants constants_;
  shaders::Interface interface_;
  uint32_t subgroup_size_ = 0;  ///< 0 leaves it to the driver.
  Owned<VkShaderModule, &Api::vkDestroyShaderModule> code_;
  Owned<VkDescriptorSetLayout, &Api::vkDestroyDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout, &Api::vkDestroyPipelineLayout> layout_;
  std::map<shaders::GroupSize, OwnedPipeline> pipelines_;
  std::vector<uint64_t> key_;  ///< Kept so that a launch allocates nothing.
  std::map<std::vector<uint64_t>, BoundLaunch> bound_;
};

}  // namespace assay::vulkan
