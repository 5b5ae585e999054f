#include "physical_device.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

#include <fmt/core.h>

#include "instance.hpp"
#include "pcie/link.hpp"
#include "shaders/facts.hpp"

namespace assay::vulkan {
namespace {

VkPhysicalDeviceProperties properties_of(VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties{};
  api().vkGetPhysicalDeviceProperties(device, &properties);
  return properties;
}

/// The first that computes, which is the one that games use too, and its timestamps' bits.
std::optional<std::pair<uint32_t, uint32_t>> compute_family(VkPhysicalDevice device) {
  uint32_t count = 0;
  api().vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  api().vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  for (uint32_t at = 0; at < count; ++at) {
    if ((families[at].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0)
      return std::pair{at, families[at].timestampValidBits};
  }
  return std::nullopt;
}

std::vector<VkCooperativeMatrixPropertiesKHR> subgroup_matrices(VkPhysicalDevice device) {
  const auto list = reinterpret_cast<PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR>(
      api().vkGetInstanceProcAddr(instance(), "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  uint32_t count = 0;
  if (list == nullptr || list(device, &count, nullptr) != VK_SUCCESS) return {};
  std::vector all(count, tagged<VkCooperativeMatrixPropertiesKHR>(
                             VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR));
  if (list(device, &count, all.data()) != VK_SUCCESS) return {};
  std::erase_if(all, [](const auto& each) { return each.scope != VK_SCOPE_SUBGROUP_KHR; });
  return all;
}

/// The plain products: both factors of one type, and a sum that keeps its type and may overflow.
std::string matrices_text(const std::vector<VkCooperativeMatrixPropertiesKHR>& matrices) {
  Words shapes;
  for (const auto& each : matrices) {
    const std::string input = component_name(each.AType);
    const std::string sum = component_name(each.CType);
    if (each.AType != each.BType || each.CType != each.ResultType || input.empty() || sum.empty() ||
        each.saturatingAccumulation != VK_FALSE)
      continue;
    add_once(shapes, fmt::format("{}x{}x{}:{}:{}", each.MSize, each.NSize, each.KSize, input, sum));
  }
  return join(shapes, " ");
}

const char* kind_of(VkPhysicalDeviceType type) {
  if (type == VK_PHYSICAL_DEVICE_TYPE_CPU) return "cpu";
  return type == VK_PHYSICAL_DEVICE_TYPE_OTHER ? "other" : "gpu";
}

Value identity_facts(const PhysicalDevice& device) {
  const uint32_t version = device.properties.apiVersion;
  Value facts =
      Value::Map{{"name", +device.properties.deviceName},
                 {"kind", kind_of(device.properties.deviceType)},
                 {"driver", fmt::format("{} {}", +device.v12.driverName, +device.v12.driverInfo)},
                 {"vulkan_version",
                  fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version),
                              VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version))}};
  if (const char* vendor = shaders::vendor_of(device.properties.vendorID))
    facts.set("vendor", vendor);
  if (facts["kind"] == "cpu") return facts;
  const shaders::Card card = shaders::describe_card(device.handle);
  if (!card.uuid.empty()) facts.set("uuid", card.uuid);
  if (!card.pci.empty()) facts.set("pci", card.pci);
  if (card.memory_bytes != 0) facts.set("memory_bytes", card.memory_bytes);
  pcie::add_link(facts);
  return facts;
}

void add_limits(const PhysicalDevice& device, Value& facts) {
  const VkPhysicalDeviceLimits& limits = device.limits();
  // A tensor must fit one binding. 32 bytes are the widest vector, which a kernel may read whole.
  uint64_t bytes =
      std::min<uint64_t>(limits.maxStorageBufferRange, device.v11.maxMemoryAllocationSize);
  if (device.v13.maxBufferSize != 0) bytes = std::min(bytes, device.v13.maxBufferSize);
  facts.set("max_buffer_bytes", bytes / 32 * 32);
  facts.set("alignment", std::max<uint64_t>(limits.minStorageBufferOffsetAlignment, 256));
  facts.set("max_grid", std::ranges::min(limits.maxComputeWorkGroupCount));
  facts.set("max_block_threads", limits.maxComputeWorkGroupInvocations);
  facts.set("shared_bytes", limits.maxComputeSharedMemorySize);
  facts.set("push_constant_bytes", limits.maxPushConstantsSize);
  facts.set("wave_size", device.v11.subgroupSize);
  // Mesa 22.3 has the limit and 26.2 has not. Those between are taken to have it.
  if (device.v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE &&
      device.properties.driverVersion < VK_MAKE_API_VERSION(0, 26, 2, 0))
    facts.set("max_loop_iterations", shaders::llvmpipe_loop_iterations);
}

void add_features(const PhysicalDevice& device, Value& facts) {
  const Features& has = device.features;
  constexpr VkSubgroupFeatureFlags usual =
      VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
      VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  facts.set("f16", (has.v12.shaderFloat16 & has.v11.storageBuffer16BitAccess) != 0);
  facts.set("f64", has.all.features.shaderFloat64 != 0);
  facts.set("i8", (has.v12.shaderInt8 & has.v12.storageBuffer8BitAccess) != 0);
  facts.set("i64", has.all.features.shaderInt64 != 0);
  facts.set("integer_dot", has.v13.shaderIntegerDotProduct != 0);
  facts.set("subgroups", (device.v11.subgroupSupportedOperations & usual) == usual);
  if (const std::string shapes = matrices_text(device.matrices); !shapes.empty())
    facts.set("cooperative_matrices", shapes);
}

std::list<PhysicalDevice> find_devices() {
  std::list<PhysicalDevice> found;
  Words too_old;
  for (VkPhysicalDevice each :
       enumerate<VkPhysicalDevice>(api().vkEnumeratePhysicalDevices, instance())) {
    const VkPhysicalDeviceProperties properties = properties_of(each);
    if (properties.apiVersion < VK_API_VERSION_1_2) {
      too_old.emplace_back(properties.deviceName);
    } else if (compute_family(each)) {
      found.emplace_back(each);
    }
  }
  if (found.empty() && !too_old.empty())
    throw Unavailable(fmt::format("{} lacks Vulkan 1.2; install a newer driver", join(too_old)));
  if (found.empty()) throw Unavailable(fmt::format("Vulkan finds no device; {}", driver_remedy));

  // A layer may sort each process's devices anew, and an index must mean one card in them all.
  const auto rank = [](const PhysicalDevice& device) {
    const auto text = [&](const char* name) { return device.facts[name].otherwise("").text(); };
    return std::tuple(device.facts["kind"] == "cpu",
                      device.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
                      text("pci"), text("uuid"), text("driver"));
  };
  found.sort([&](const auto& one, const auto& other) { return rank(one) < rank(other); });
  return found;
}

}  // namespace

PhysicalDevice::PhysicalDevice(VkPhysicalDevice device)
    : handle(device),
      properties(properties_of(device)),
      version(std::min(properties.apiVersion, newest_version)),
      features(device, version) {
  auto all = tagged<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
  const auto ask_for = [&](auto& part, VkStructureType type, bool is_known = true) {
    part.sType = type;
    if (is_known) chain(all, part);
  };
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{};
  VkPhysicalDeviceShaderCoreProperties2AMD amd{};
  ask_for(v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
  ask_for(v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
  ask_for(v13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES,
          version >= VK_API_VERSION_1_3);
  ask_for(nvidia, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV,
          features.offers("VK_NV_shader_sm_builtins"));
  ask_for(amd, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD,
          features.offers("VK_AMD_shader_core_properties2"));
  api().vkGetPhysicalDeviceProperties2(device, &all);
  api().vkGetPhysicalDeviceMemoryProperties(device, &memory);
  std::tie(queue_family, timestamp_bits) = compute_family(device).value();
  if (features.matrices.cooperativeMatrix != VK_FALSE) matrices = subgroup_matrices(device);

  facts = identity_facts(*this);
  if (const uint32_t units = std::max(nvidia.shaderSMCount, amd.activeComputeUnitCount); units != 0)
    facts.set("compute_units", units);
  add_limits(*this, facts);
  add_features(*this, facts);
}

const std::list<PhysicalDevice>& physical_devices() {
  static const std::list<PhysicalDevice> found = find_devices();
  return found;
}

std::string component_name(VkComponentTypeKHR type) {
  switch (type) {
    case VK_COMPONENT_TYPE_FLOAT16_KHR: return "f16";
    case VK_COMPONENT_TYPE_FLOAT32_KHR: return "f32";
    case VK_COMPONENT_TYPE_FLOAT64_KHR: return "f64";
    case VK_COMPONENT_TYPE_SINT8_KHR: return "i8";
    case VK_COMPONENT_TYPE_SINT32_KHR: return "i32";
    case VK_COMPONENT_TYPE_UINT8_KHR: return "u8";
    case VK_COMPONENT_TYPE_UINT32_KHR: return "u32";
#ifdef VK_KHR_shader_bfloat16
    case VK_COMPONENT_TYPE_BFLOAT16_KHR: return "bf16";
#endif
    default: return "";
  }
}

std::vector<Field> fact_schema() {
  return shaders::fact_schema({
      text_field("vulkan_version", "the version of Vulkan that its driver has"),
      integer_field("push_constant_bytes", "the most that a launch pushes").unit("bytes"),
      bool_field("i8", "whether kernels may use 8-bit integers"),
      bool_field("i64", "whether kernels may use 64-bit integers"),
      bool_field("integer_dot", "whether kernels may use integer dot products"),
      bool_field("subgroups", "whether subgroups can vote, ballot, shuffle and do arithmetic"),
      text_field("cooperative_matrices", "a subgroup's products, each as MxNxK:INPUT:ACCUMULATOR"),
  });
}

}  // namespace assay::vulkan
