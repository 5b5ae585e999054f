#include "kernel.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include <assay/tensor.hpp>
#include <assay/text.hpp>

#include "capabilities.hpp"
#include "common/code_report.hpp"
#include "common/files.hpp"
#include "compiler.hpp"
#include "reflection.hpp"
#include "structured_buffers.hpp"
#include "tools.hpp"

namespace assay::vulkan {
namespace {

constexpr size_t most_bound_launches = 1024;
constexpr const char* subgroup_define = "ASSAY_SUBGROUP_SIZE";

uint64_t serial_of(const Buffer* buffer) { return static_cast<const Allocation*>(buffer)->serial; }

bool sets_subgroup_size(const PhysicalDevice& device) {
  return device.features.v13.subgroupSizeControl != VK_FALSE &&
         (device.v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
}

uint32_t subgroup_size_in(const Value& defines, const PhysicalDevice& device) {
  const Value& size = defines[subgroup_define];
  if (size.is_null()) return 0;
  if (size.type() != ASSAY_VALUE_SIGNED || size.integer() < 1 || !std::has_single_bit(size.count()))
    throw Invalid(fmt::format("{} must be a power of two", subgroup_define));
  const bool can_choose = sets_subgroup_size(device);
  const uint32_t least = can_choose ? device.v13.minSubgroupSize : device.v11.subgroupSize;
  const uint32_t most = can_choose ? device.v13.maxSubgroupSize : device.v11.subgroupSize;
  if (size.count() >= least && size.count() <= most) return static_cast<uint32_t>(size.count());
  throw Unsupported(fmt::format("{} is {}, and the device's subgroups have from {} to {} threads",
                                subgroup_define, size.count(), least, most));
}

VkDescriptorBufferInfo range_of(const assay_argument& argument, const PhysicalDevice& device) {
  const auto& buffer = *static_cast<const Allocation*>(argument.buffer);
  if (!buffer.handle) throw Unsupported("vulkan's kernels cannot reach pageable memory");
  if (argument.offset_bytes % device.limits().minStorageBufferOffsetAlignment != 0) {
    throw Invalid(fmt::format("the offset {} is no multiple of the device's alignment",
                              argument.offset_bytes));
  }
  const uint64_t bytes = round_up(std::max<uint64_t>(argument.bytes, 1), 4);
  buffer.check_range(argument.offset_bytes, bytes);
  return {buffer.handle.get(), argument.offset_bytes, bytes};
}

void report_module(const Module& module, const std::string& file) {
  const ProgramResult result = run_tool("spirv-dis", {"-"}, module.bytes());
  if (result.end.succeeded()) keep_file(stem_of(file) + ".spvasm", "the SPIR-V", result.out);
}

}  // namespace

Shader::Shader(Queue& queue, Memory& memory, const assay_source& source)
    : queue_(queue),
      memory_(memory),
      file_(printable(name_in(source.file != nullptr ? source.file : "shader"))),
      entry_(source.entry),
      module_(compile_module(source, file_)),
      constants_(module_, entry_point(module_, entry_, file_), copy_of(source.defines), file_),
      subgroup_size_(subgroup_size_in(copy_of(source.defines), queue.physical())) {
  if (std::string_view(source.language) == "hlsl" && pack_structured_buffers(module_, constants_) &&
      queue.physical().features.v12.scalarBlockLayout == VK_FALSE)
    throw Unsupported(file_ + " has buffers that need scalarBlockLayout, which the device lacks");
  interface_ = bind_interface(module_, constants_, file_);
  if (wants_code_report()) report_module(module_, file_);
  require_capabilities(queue.physical(), module_, file_);
  check_interface();
  create_layout();
}

void Shader::check_interface() const {
  const auto require = [&](uint64_t used, uint64_t limit, const char* what) {
    if (used <= limit) return;
    throw Unsupported(
        fmt::format("{} has {} {}, and the device's limit is {}", file_, used, what, limit));
  };
  const VkPhysicalDeviceLimits& limits = queue_.physical().limits();
  const std::vector<uint32_t>& blocks = interface_.block_bytes;
  require(interface_.buffers.size(), limits.maxPerStageDescriptorStorageBuffers, "buffers");
  require(blocks[0], limits.maxPushConstantsSize, "bytes of push constants");
  require(blocks.size() - 1, limits.maxPerStageDescriptorUniformBuffers, "uniform buffers");
  require(std::ranges::max(blocks), limits.maxUniformBufferRange, "bytes in a uniform buffer");
}

VkDescriptorType Shader::descriptor_type(size_t binding) const {
  return binding < interface_.buffers.size() ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                             : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
}

void Shader::create_layout() {
  const std::string doing = "loading " + file_;
  VkDevice device = queue_.device();
  const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      module_.words().size_bytes(), module_.words().data()};
  create(code_, api().vkCreateShaderModule, device, code, doing);

  std::vector<VkDescriptorSetLayoutBinding> bindings(interface_.buffers.size() +
                                                     interface_.block_bytes.size() - 1);
  for (uint32_t at = 0; at < bindings.size(); ++at)
    bindings[at] = {at, descriptor_type(at), 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr};
  auto set =
      tagged<VkDescriptorSetLayoutCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
  set.bindingCount = static_cast<uint32_t>(bindings.size());
  set.pBindings = bindings.data();
  create(set_layout_, api().vkCreateDescriptorSetLayout, device, set, doing);

  VkDescriptorSetLayout only_set = set_layout_.get();
  const VkPushConstantRange pushed{VK_SHADER_STAGE_COMPUTE_BIT, 0, interface_.block_bytes[0]};
  auto layout = tagged<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
  layout.setLayoutCount = 1;
  layout.pSetLayouts = &only_set;
  layout.pushConstantRangeCount = pushed.size != 0 ? 1 : 0;
  layout.pPushConstantRanges = &pushed;
  create(layout_, api().vkCreatePipelineLayout, device, layout, doing);
  Queue::check_validation();
}

Shader::OwnedPipeline Shader::create_pipeline(const Constants& constants,
                                              const assay_launch& launch) const {
  std::vector<VkSpecializationMapEntry> entries;
  std::vector<uint64_t> values;
  for (const auto& [id, setting] : constants.settings()) {
    entries.push_back({id, static_cast<uint32_t>(values.size() * sizeof(uint64_t)), setting.bytes});
    values.push_back(setting.bits);
  }
  const VkSpecializationInfo specialisation{static_cast<uint32_t>(entries.size()), entries.data(),
                                            values.size() * sizeof(uint64_t), values.data()};
  auto info = tagged<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  info.layout = layout_.get();
  info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.module = code_.get();
  info.stage.pName = entry_.c_str();
  info.stage.pSpecializationInfo = entries.empty() ? nullptr : &specialisation;

  const PhysicalDevice& device = queue_.physical();
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
      subgroup_size_};
  if (subgroup_size_ != 0 && sets_subgroup_size(device)) {
    if (launch.block[0] * launch.block[1] * launch.block[2] >
        uint64_t{subgroup_size_} * device.v13.maxComputeWorkgroupSubgroups) {
      throw Unsupported(fmt::format("the block has more than the device's limit of {} subgroups",
                                    device.v13.maxComputeWorkgroupSubgroups));
    }
    info.stage.pNext = &subgroups;
  }
  // Cooperative matrices need whole subgroups.
  const bool has_matrices = !module_.all(spv::Op::OpTypeCooperativeMatrixKHR).empty();
  const uint32_t width = subgroup_size_ != 0 ? subgroup_size_ : device.v11.subgroupSize;
  const bool is_whole = launch.block[0] % width == 0;
  if (has_matrices && !is_whole) {
    throw Unsupported(fmt::format(
        "{} has cooperative matrices, so the block's first size must be a multiple of the "
        "subgroup's, {}",
        file_, width));
  }
  if ((has_matrices || subgroup_size_ != 0) && is_whole &&
      device.features.v13.computeFullSubgroups != VK_FALSE)
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;

  VkPipeline made = nullptr;
  check(api().vkCreateComputePipelines(queue_.device(), nullptr, 1, &info, nullptr, &made),
        "compiling " + file_);
  OwnedPipeline pipeline(made, {queue_.device()});
  Queue::check_validation();
  return pipeline;
}

VkPipeline Shader::pipeline_for(const assay_launch& launch) {
  const shaders::GroupSize block{launch.block[0], launch.block[1], launch.block[2]};
  OwnedPipeline& pipeline = pipelines_[block];
  if (!pipeline) {
    Constants constants = constants_;
    constants.set_block(launch);
    require_resources(queue_.physical(), module_, constants, file_);
    pipeline = create_pipeline(constants, launch);
  }
  return pipeline.get();
}

void Shader::create_set(const std::vector<VkDescriptorBufferInfo>& ranges,
                        BoundLaunch& bound) const {
  const std::string doing = "binding the arguments of " + file_;
  const auto count = static_cast<uint32_t>(ranges.size());
  const std::array<VkDescriptorPoolSize, 2> sizes{
      {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count}, {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, count}}};
  const VkDescriptorPoolCreateInfo pool{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, sizes.size(), sizes.data()};
  create(bound.pool, api().vkCreateDescriptorPool, queue_.device(), pool, doing);
  VkDescriptorSetLayout layout = set_layout_.get();
  const VkDescriptorSetAllocateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                        bound.pool.get(), 1, &layout};
  check(api().vkAllocateDescriptorSets(queue_.device(), &set, &bound.set), doing);

  for (uint32_t at = 0; at < count; ++at) {
    auto write = tagged<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET);
    write.dstSet = bound.set;
    write.dstBinding = at;
    write.descriptorCount = 1;
    write.descriptorType = descriptor_type(at);
    write.pBufferInfo = &ranges[at];
    api().vkUpdateDescriptorSets(queue_.device(), 1, &write, 0, nullptr);
  }
}

Shader::BoundLaunch Shader::bind(const assay_launch& launch) {
  const VkPhysicalDeviceLimits& limits = queue_.physical().limits();
  const auto widened = [](const auto& sizes) {
    return shaders::GroupSize{sizes[0], sizes[1], sizes[2]};
  };
  shaders::check_shape(
      launch, {widened(limits.maxComputeWorkGroupCount), widened(limits.maxComputeWorkGroupSize),
               limits.maxComputeWorkGroupInvocations});
  shaders::BoundArguments arguments = shaders::bind_arguments(interface_, launch, file_);
  BoundLaunch bound;
  bound.pipeline = pipeline_for(launch);
  bound.push_constants = std::move(arguments.blocks[0]);

  std::vector<VkDescriptorBufferInfo> ranges;
  ranges.reserve(arguments.buffers.size() + arguments.blocks.size());
  for (const assay_argument& buffer : arguments.buffers)
    ranges.push_back(range_of(buffer, queue_.physical()));
  if (const auto blocks = std::span(arguments.blocks).subspan(1); !blocks.empty()) {
    // No device asks for more alignment than this.
    const uint64_t stride = round_up(std::max(std::ranges::max(interface_.block_bytes), 1U), 256);
    bound.uniforms = memory_.allocate_constants(stride * blocks.size());
    for (size_t at = 0; at < blocks.size(); ++at) {
      std::ranges::copy(blocks[at], bound.uniforms->on_host + at * stride);
      ranges.push_back({bound.uniforms->handle.get(), at * stride, stride});
    }
  }
  if (!ranges.empty()) create_set(ranges, bound);
  return bound;
}

void Shader::launch(const assay_launch& launch) {
  shaders::make_launch_key(launch, serial_of, key_);
  auto known = bound_.find(key_);
  if (known == bound_.end()) {
    // Recorded launches use their sets, and to run them now could put a wait into a timed span.
    if (bound_.size() >= most_bound_launches && !queue_.has_commands()) bound_.clear();
    known = bound_.emplace(key_, bind(launch)).first;
  }
  const BoundLaunch& bound = known->second;
  const Api& vk = api();
  VkCommandBuffer commands = queue_.next_command();
  vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, bound.pipeline);
  if (bound.set != nullptr) {
    vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_.get(), 0, 1,
                               &bound.set, 0, nullptr);
  }
  if (!bound.push_constants.empty()) {
    vk.vkCmdPushConstants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          interface_.block_bytes[0], bound.push_constants.data());
  }
  vk.vkCmdDispatch(commands, static_cast<uint32_t>(launch.grid[0]),
                   static_cast<uint32_t>(launch.grid[1]), static_cast<uint32_t>(launch.grid[2]));
}

}  // namespace assay::vulkan
