// Direct3D 12 as vkd3d gives it, on each of Vulkan's devices.
#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>
#include <sys/eventfd.h>
#include <vkd3d_shader.h>

#include <assay/library.hpp>

#include "compiler.hpp"
#include "pcie/link.hpp"
#include "runtime.hpp"
#include "shaders/facts.hpp"
#include "shaders/vulkan_card.hpp"

namespace assay::d3d12::vkd3d {
namespace {

Library open_vkd3d() {
  // It logs each feature that a driver lacks, and without end once a device is lost.
  setenv("VKD3D_DEBUG", "none", 0);
  // Drivers look for a display, and without a login session libwayland prints errors at that.
  if (std::getenv("XDG_RUNTIME_DIR") == nullptr) setenv("WAYLAND_DISPLAY", "/dev/null", 0);
  return {{"libvkd3d.so.1"}, "install libvkd3d1"};
}

struct Api {
  Library library = open_vkd3d();
  ASSAY_IMPORT(library, vkd3d_create_device);
  ASSAY_IMPORT(library, vkd3d_create_instance);
  ASSAY_IMPORT(library, vkd3d_instance_get_vk_instance);
  ASSAY_IMPORT(library, vkd3d_serialize_root_signature);
  ASSAY_IMPORT(library, vkd3d_shader_get_version);
  Library vulkan{{"libvulkan.so.1"}, "install libvulkan1"};
  ASSAY_IMPORT(vulkan, vkEnumeratePhysicalDevices);
  ASSAY_IMPORT(vulkan, vkGetPhysicalDeviceProperties);
  ASSAY_IMPORT(vulkan, vkGetPhysicalDeviceProperties2);
};

const Api& api() {
  static const Api opened;
  return opened;
}

[[noreturn]] void fail_without_driver() {
  throw Unavailable(
      "vkd3d finds no Vulkan driver; install your GPU's, or mesa-vulkan-drivers to run on the CPU");
}

/// Never released: at exit, the drivers may have gone first.
vkd3d_instance* instance() {
  static vkd3d_instance* const made = [] {
    vkd3d_instance_create_info request{};
    request.type = VKD3D_STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
    request.wchar_size = sizeof(WCHAR);
    // An event is an eventfd, as it is in WSL.
    request.pfn_signal_event = [](HANDLE event) {
      return eventfd_write(static_cast<int>(reinterpret_cast<intptr_t>(event)), 1) == 0 ? S_OK
                                                                                        : E_FAIL;
    };
    vkd3d_instance* created = nullptr;
    if (FAILED(api().vkd3d_create_instance(&request, &created))) fail_without_driver();
    return created;
  }();
  return made;
}

/// vkd3d reads every buffer as texels of four bytes, and makes push constants of root constants.
Limits limits_within(const VkPhysicalDeviceLimits& vulkan) {
  Limits limits;
  const auto lower_to = [](uint64_t& limit, uint64_t most) { limit = std::min(limit, most); };
  lower_to(limits.buffer_bytes, 4ULL * vulkan.maxTexelBufferElements / 256 * 256);
  lower_to(limits.grid, std::ranges::min(vulkan.maxComputeWorkGroupCount));
  lower_to(limits.block_threads, vulkan.maxComputeWorkGroupInvocations);
  lower_to(limits.shared_bytes, vulkan.maxComputeSharedMemorySize);
  lower_to(limits.root_constant_bytes, vulkan.maxPushConstantsSize);
  return limits;
}

const char* kind_of(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return "gpu";
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return "cpu";
    default: return "other";
  }
}

void add_driver(VkPhysicalDevice device, Value& facts) {
  auto driver = shaders::tagged<VkPhysicalDeviceDriverProperties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
  auto all =
      shaders::tagged<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
  all.pNext = &driver;
  api().vkGetPhysicalDeviceProperties2(device, &all);
  if (driver.driverName[0] == '\0') return;
  facts.set("driver", fmt::format("{} {}", driver.driverName, driver.driverInfo));
}

void add_identity(VkPhysicalDevice device, Value& facts) {
  const shaders::Card card = shaders::describe_card(device);
  if (!card.uuid.empty()) facts.set("uuid", card.uuid);
  if (!card.pci.empty()) facts.set("pci", card.pci);
  if (card.memory_bytes != 0) facts.set("memory_bytes", card.memory_bytes);
  pcie::add_link(facts);
}

/// That of the library which translates the shaders.
std::pair<unsigned, unsigned> vkd3d_version() {
  std::pair<unsigned, unsigned> version;
  api().vkd3d_shader_get_version(&version.first, &version.second);
  return version;
}

Adapter describe(VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties{};
  api().vkGetPhysicalDeviceProperties(device, &properties);
  const std::string name = properties.deviceName;
  const auto version = vkd3d_version();
  Value facts = Value::Map{{"name", name},
                           {"kind", kind_of(properties.deviceType)},
                           {"runtime", fmt::format("vkd3d {}.{}", version.first, version.second)},
                           {"compiler", vkd3d_compiler().version},
                           {"f16", false},
                           {"f64", false},
                           {"i64", false},
                           {"subgroups", false}};
  if (const char* vendor = shaders::vendor_of(properties.vendorID)) facts.set("vendor", vendor);
  if (name.starts_with("llvmpipe") && properties.driverVersion < VK_MAKE_API_VERSION(0, 26, 2, 0))
    facts.set("max_loop_iterations", shaders::llvmpipe_loop_iterations);
  if (properties.apiVersion >= VK_API_VERSION_1_2) add_driver(device, facts);
  if (facts["kind"] != "cpu") add_identity(device, facts);
  Limits limits = limits_within(properties.limits);
  // On a CPU one thread runs a whole group, so nothing is lost with them.
  limits.has_buffer_barriers = version >= std::pair(2U, 1U) || facts["kind"] == "cpu";
  return {device, std::move(facts), limits};
}

}  // namespace

std::vector<Adapter> find_adapters() {
  std::vector<Adapter> found;
  for (VkPhysicalDevice device : shaders::enumerate<VkPhysicalDevice>(
           api().vkEnumeratePhysicalDevices, api().vkd3d_instance_get_vk_instance(instance()))) {
    found.push_back(describe(device));
  }
  if (found.empty()) fail_without_driver();
  std::ranges::stable_partition(found,
                                [](const Adapter& each) { return each.facts["kind"] != "cpu"; });
  return found;
}

uint64_t free_bytes_of(const Adapter& adapter) {
  return shaders::free_bytes_on(static_cast<VkPhysicalDevice>(adapter.handle));
}

HRESULT create_device(const Adapter& adapter, REFIID type, void** device) {
  vkd3d_device_create_info request{};
  request.type = VKD3D_STRUCTURE_TYPE_DEVICE_CREATE_INFO;
  request.minimum_feature_level = D3D_FEATURE_LEVEL_11_0;
  request.instance = instance();
  request.vk_physical_device = static_cast<VkPhysicalDevice>(adapter.handle);
  return api().vkd3d_create_device(&request, type, device);
}

HRESULT serialize_root_signature(const D3D12_ROOT_SIGNATURE_DESC& signature, ID3DBlob** bytes) {
  return api().vkd3d_serialize_root_signature(&signature, D3D_ROOT_SIGNATURE_VERSION_1_0, bytes,
                                              nullptr);
}

Shader compile_for(ID3D12Device& /*device*/, const assay_source& source) {
  return compile_with_vkd3d(source);
}

}  // namespace assay::d3d12::vkd3d
