#include "capabilities.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <assay/text.hpp>

#include "reflection.hpp"

namespace assay::vulkan {
namespace {

using spv::Op;

/// For the rest, it is enough that the device has their extension.
VkFlags has_capability(const PhysicalDevice& device, spv::Capability capability) {
  const Features& has = device.features;
  const VkSubgroupFeatureFlags subgroups = device.v11.subgroupSupportedOperations;
  using enum spv::Capability;
  switch (capability) {
    case Float16: return has.v12.shaderFloat16;
    case Float64: return has.all.features.shaderFloat64;
    case Int8: return has.v12.shaderInt8;
    case Int16: return has.all.features.shaderInt16;
    case Int64: return has.all.features.shaderInt64;
    case Int64Atomics: return has.v12.shaderBufferInt64Atomics | has.v12.shaderSharedInt64Atomics;
    case StorageBuffer16BitAccess: return has.v11.storageBuffer16BitAccess;
    case UniformAndStorageBuffer16BitAccess: return has.v11.uniformAndStorageBuffer16BitAccess;
    case StoragePushConstant16: return has.v11.storagePushConstant16;
    case StorageBuffer8BitAccess: return has.v12.storageBuffer8BitAccess;
    case UniformAndStorageBuffer8BitAccess: return has.v12.uniformAndStorageBuffer8BitAccess;
    case StoragePushConstant8: return has.v12.storagePushConstant8;
    case VariablePointers: return has.v11.variablePointers;
    case VariablePointersStorageBuffer: return has.v11.variablePointersStorageBuffer;
    case VulkanMemoryModel: return has.v12.vulkanMemoryModel;
    case VulkanMemoryModelDeviceScope: return has.v12.vulkanMemoryModelDeviceScope;
    case DotProduct: return has.v13.shaderIntegerDotProduct;
    case CooperativeMatrixKHR: return has.matrices.cooperativeMatrix;
    case CooperativeMatrixReductionsNV: return has.matrices2.cooperativeMatrixReductions;
    case CooperativeMatrixConversionsNV: return has.matrices2.cooperativeMatrixConversions;
    case CooperativeMatrixPerElementOperationsNV:
      return has.matrices2.cooperativeMatrixPerElementOperations;
    case CooperativeMatrixTensorAddressingNV:
      return has.matrices2.cooperativeMatrixTensorAddressing;
    case CooperativeMatrixBlockLoadsNV: return has.matrices2.cooperativeMatrixBlockLoads;
    case AtomicFloat32AddEXT: return has.atomic_floats.shaderBufferFloat32AtomicAdd;
    case AtomicFloat64AddEXT: return has.atomic_floats.shaderBufferFloat64AtomicAdd;
    case GroupNonUniformVote: return subgroups & VK_SUBGROUP_FEATURE_VOTE_BIT;
    case GroupNonUniformArithmetic: return subgroups & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT;
    case GroupNonUniformBallot: return subgroups & VK_SUBGROUP_FEATURE_BALLOT_BIT;
    case GroupNonUniformShuffle: return subgroups & VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    case GroupNonUniformShuffleRelative:
      return subgroups & VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT;
    case GroupNonUniformClustered: return subgroups & VK_SUBGROUP_FEATURE_CLUSTERED_BIT;
    case GroupNonUniformQuad: return subgroups & VK_SUBGROUP_FEATURE_QUAD_BIT;
    default: return 1;
  }
}

/// Of SPIR-V's extensions that a compute shader may use, each with Vulkan's: "" for Vulkan 1.2
/// itself, and "1.3" for that.
const std::initializer_list<std::pair<std::string_view, std::string_view>> spirv_extensions{
    {"SPV_KHR_16bit_storage", ""},
    {"SPV_KHR_8bit_storage", ""},
    {"SPV_KHR_float_controls", ""},
    {"SPV_KHR_no_integer_wrap_decoration", ""},
    {"SPV_KHR_physical_storage_buffer", ""},
    {"SPV_KHR_storage_buffer_storage_class", ""},
    {"SPV_KHR_variable_pointers", ""},
    {"SPV_KHR_vulkan_memory_model", ""},
    {"SPV_EXT_descriptor_indexing", ""},
    {"SPV_KHR_integer_dot_product", "1.3"},
    {"SPV_KHR_non_semantic_info", "1.3"},
    {"SPV_KHR_bfloat16", "VK_KHR_shader_bfloat16"},
    {"SPV_KHR_cooperative_matrix", "VK_KHR_cooperative_matrix"},
    {"SPV_KHR_expect_assume", "VK_KHR_shader_expect_assume"},
    {"SPV_KHR_maximal_reconvergence", "VK_KHR_shader_maximal_reconvergence"},
    {"SPV_KHR_shader_clock", "VK_KHR_shader_clock"},
    {"SPV_KHR_subgroup_rotate", "VK_KHR_shader_subgroup_rotate"},
    {"SPV_KHR_subgroup_uniform_control_flow", "VK_KHR_shader_subgroup_uniform_control_flow"},
    {"SPV_KHR_workgroup_memory_explicit_layout", "VK_KHR_workgroup_memory_explicit_layout"},
    {"SPV_EXT_float8", "VK_EXT_shader_float8"},
    {"SPV_EXT_replicated_composites", "VK_EXT_shader_replicated_composites"},
    {"SPV_EXT_shader_atomic_float_add", "VK_EXT_shader_atomic_float"},
    {"SPV_EXT_shader_atomic_float16_add", "VK_EXT_shader_atomic_float2"},
    {"SPV_EXT_shader_atomic_float_min_max", "VK_EXT_shader_atomic_float2"},
    {"SPV_NV_cooperative_matrix2", "VK_NV_cooperative_matrix2"},
    {"SPV_NV_tensor_addressing", "VK_NV_cooperative_matrix2"},
};

bool has_extension(const PhysicalDevice& device, const std::string& name) {
  for (const auto& [spirv, vulkan] : spirv_extensions) {
    if (spirv != name) continue;
    if (vulkan == "1.3") return device.version >= VK_API_VERSION_1_3;
    return vulkan.empty() || device.features.enables(vulkan);
  }
  return false;
}

/// It leaves the shapes of the matrices of a whole workgroup to the driver.
void require_matrix(const PhysicalDevice& device, const Module& module, const Constants& constants,
                    const Instruction& type, const std::string& file) {
  const std::string component = scalar_name(module[type[1]]);
  const auto rows = constants.value_of(type[3]);
  const auto columns = constants.value_of(type[4]);
  const auto use = constants.value_of(type[5]);
  if (constants.value_of(type[2]) == static_cast<uint64_t>(spv::Scope::Workgroup) &&
      device.features.matrices2.cooperativeMatrixWorkgroupScope == VK_FALSE)
    throw Unsupported(file + " has cooperative matrices of a workgroup, which the device lacks");
  if (component.empty() || !rows || !columns || !use ||
      constants.value_of(type[2]) != static_cast<uint64_t>(spv::Scope::Subgroup))
    return;
  const bool takes_multiples = device.features.matrices2.cooperativeMatrixFlexibleDimensions != 0;
  const auto is = [&](VkComponentTypeKHR offered, uint32_t its_rows, uint32_t its_columns) {
    if (component_name(offered) != component) return false;
    if (takes_multiples) return *rows % its_rows == 0 && *columns % its_columns == 0;
    return its_rows == rows && its_columns == columns;
  };
  const auto fits = [&](const VkCooperativeMatrixPropertiesKHR& each) {
    switch (static_cast<spv::CooperativeMatrixUse>(*use)) {
      case spv::CooperativeMatrixUse::MatrixAKHR: return is(each.AType, each.MSize, each.KSize);
      case spv::CooperativeMatrixUse::MatrixBKHR: return is(each.BType, each.KSize, each.NSize);
      default:
        return is(each.CType, each.MSize, each.NSize) ||
               is(each.ResultType, each.MSize, each.NSize);
    }
  };
  if (std::ranges::any_of(device.matrices, fits)) return;
  throw Unsupported(fmt::format(
      "{} has a cooperative matrix of {}x{} in {}, and the device multiplies only {}", file, *rows,
      *columns, component, device.facts["cooperative_matrices"].otherwise("others").text()));
}

}  // namespace

void require_capabilities(const PhysicalDevice& device, const Module& module,
                          const std::string& file) {
  constexpr uint32_t spirv_1_6 = 0x10600;
  if (module.version() >= spirv_1_6 && device.version < VK_API_VERSION_1_3)
    throw Unsupported(file + " is SPIR-V 1.6, and the device lacks Vulkan 1.3");
  for (const Instruction& each : module.all(Op::OpCapability)) {
    const auto capability = static_cast<spv::Capability>(each[0]);
    if (has_capability(device, capability) != 0) continue;
    throw Unsupported(fmt::format("{} needs the capability {}, which the device lacks", file,
                                  spv::CapabilityToString(capability)));
  }
  for (const Instruction& each : module.all(Op::OpExtension)) {
    if (has_extension(device, each.text_at(0))) continue;
    throw Unsupported(fmt::format("{} needs {}, which the device lacks or assay does not enable",
                                  file, printable(each.text_at(0))));
  }
}

void require_resources(const PhysicalDevice& device, const Module& module,
                       const Constants& constants, const std::string& file) {
  const uint64_t bytes = shared_bytes_of(module, constants);
  if (const uint32_t limit = device.limits().maxComputeSharedMemorySize; bytes > limit) {
    throw Unsupported(
        fmt::format("{} has {} bytes of shared memory, and the device's limit is {} (shared_bytes)",
                    file, bytes, limit));
  }
  for (const Instruction& type : module.all(Op::OpTypeCooperativeMatrixKHR))
    require_matrix(device, module, constants, type, file);
}

}  // namespace assay::vulkan
