#include "features.hpp"

#include <algorithm>

namespace assay::vulkan {
namespace {

struct ShaderExtension {
  const char* name;
  VkStructureType features;
};

constexpr std::initializer_list<ShaderExtension> shader_extensions{
    {"VK_KHR_shader_clock", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR},
    {"VK_KHR_shader_expect_assume",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_EXPECT_ASSUME_FEATURES_KHR},
    {"VK_KHR_shader_maximal_reconvergence",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR},
    {"VK_KHR_shader_subgroup_rotate",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_ROTATE_FEATURES_KHR},
    {"VK_KHR_shader_subgroup_uniform_control_flow",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR},
    {"VK_KHR_workgroup_memory_explicit_layout",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR},
    {"VK_EXT_shader_atomic_float2",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT},
    {"VK_EXT_shader_replicated_composites",
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_REPLICATED_COMPOSITES_FEATURES_EXT},
#ifdef VK_KHR_shader_bfloat16
    {"VK_KHR_shader_bfloat16", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_BFLOAT16_FEATURES_KHR},
#endif
#ifdef VK_EXT_shader_float8
    {"VK_EXT_shader_float8", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT8_FEATURES_EXT},
#endif
};

}  // namespace

Features::Features(VkPhysicalDevice device, uint32_t version) {
  for (const auto& extension : enumerate<VkExtensionProperties>(
           api().vkEnumerateDeviceExtensionProperties, device, nullptr)) {
    offered_.emplace_back(extension.extensionName);
  }
  const auto ask_for = [&](auto& part, VkStructureType type, const char* extension = nullptr) {
    if (extension != nullptr && !offers(extension)) return;
    if (extension != nullptr) extensions.push_back(extension);
    part.sType = type;
    chain(all, part);
  };
  all.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
  ask_for(v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  ask_for(v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  if (version >= VK_API_VERSION_1_3)
    ask_for(v13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
  ask_for(matrices, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR,
          "VK_KHR_cooperative_matrix");
  ask_for(matrices2, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_2_FEATURES_NV,
          "VK_NV_cooperative_matrix2");
  ask_for(atomic_floats, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT,
          "VK_EXT_shader_atomic_float");
  for (const auto& [name, type] : shader_extensions) ask_for(others_.emplace_back(), type, name);
  if (offers("VK_EXT_memory_budget")) extensions.push_back("VK_EXT_memory_budget");
  api().vkGetPhysicalDeviceFeatures2(device, &all);

  // These cost time. Robust access would also hide a stray write from the guard bands.
  all.features.robustBufferAccess = VK_FALSE;
  v11.protectedMemory = VK_FALSE;
  v12.bufferDeviceAddressCaptureReplay = VK_FALSE;
  v13.robustImageAccess = VK_FALSE;
  matrices.cooperativeMatrixRobustBufferAccess = VK_FALSE;
}

bool Features::enables(std::string_view extension) const {
  return std::ranges::any_of(extensions, [&](const char* name) { return name == extension; });
}

}  // namespace assay::vulkan
