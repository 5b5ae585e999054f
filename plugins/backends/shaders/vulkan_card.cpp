#include "vulkan_card.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include <assay/library.hpp>

#include "common/identity.hpp"

namespace assay::shaders {
namespace {

struct Vulkan {
  Library library{{"libvulkan.so.1"}, "install libvulkan1"};
  ASSAY_IMPORT(library, vkCreateInstance);
  ASSAY_IMPORT(library, vkDestroyInstance);
  ASSAY_IMPORT(library, vkEnumerateDeviceExtensionProperties);
  ASSAY_IMPORT(library, vkEnumeratePhysicalDevices);
  ASSAY_IMPORT(library, vkGetPhysicalDeviceMemoryProperties);
  ASSAY_IMPORT(library, vkGetPhysicalDeviceMemoryProperties2);
  ASSAY_IMPORT(library, vkGetPhysicalDeviceProperties);
  ASSAY_IMPORT(library, vkGetPhysicalDeviceProperties2);
};

bool offers(const Vulkan& vulkan, VkPhysicalDevice device, std::string_view name) {
  const auto extensions = enumerate<VkExtensionProperties>(
      vulkan.vkEnumerateDeviceExtensionProperties, device, nullptr);
  return std::ranges::any_of(extensions,
                             [&](const auto& each) { return name == +each.extensionName; });
}

/// The largest, as a second heap may be a window on the same memory.
uint64_t own_heap_bytes(const Vulkan& vulkan, VkPhysicalDevice device) {
  VkPhysicalDeviceMemoryProperties memory{};
  vulkan.vkGetPhysicalDeviceMemoryProperties(device, &memory);
  uint64_t bytes = 0;
  for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) bytes = std::max(bytes, heap.size);
  }
  return bytes;
}

}  // namespace

Card describe_card(VkPhysicalDevice device) {
  const Vulkan vulkan;
  auto all = tagged<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
  vulkan.vkGetPhysicalDeviceProperties(device, &all.properties);
  Card card{all.properties.vendorID, all.properties.deviceID};
  if (all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) {
    card.memory_bytes = own_heap_bytes(vulkan, device);
  }
  if (all.properties.apiVersion < VK_API_VERSION_1_1) return card;

  auto ids = tagged<VkPhysicalDeviceIDProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES);
  auto at = tagged<VkPhysicalDevicePCIBusInfoPropertiesEXT>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT);
  all.pNext = &ids;
  const bool has_address = offers(vulkan, device, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME);
  if (has_address) ids.pNext = &at;
  vulkan.vkGetPhysicalDeviceProperties2(device, &all);
  card.uuid = uuid_text(ids.deviceUUID);
  if (!has_address) return card;
  card.pci = pci_text(at.pciDomain, at.pciBus, at.pciDevice, at.pciFunction);
  // For AMD's cards, Mesa gives the address again, which other machines' cards have too.
  const std::array address{at.pciDomain, at.pciBus, at.pciDevice, at.pciFunction};
  if (std::memcmp(ids.deviceUUID, address.data(), sizeof address) == 0) card.uuid.clear();
  return card;
}

uint64_t free_bytes_on(VkPhysicalDevice device) {
  const Vulkan vulkan;
  VkPhysicalDeviceProperties properties{};
  vulkan.vkGetPhysicalDeviceProperties(device, &properties);
  // A software driver counts the host's page cache as used, and the host checks its own memory.
  const bool has_budget = properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU &&
                          offers(vulkan, device, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  auto budget = tagged<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
  VkPhysicalDeviceMemoryProperties2 all{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, has_budget ? &budget : nullptr, {}};
  vulkan.vkGetPhysicalDeviceMemoryProperties2(device, &all);
  // Every device has such a type, and buffers go to the first.
  const auto is_own = [](const VkMemoryType& type) {
    return (type.propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0;
  };
  const uint32_t heap = std::ranges::find_if(all.memoryProperties.memoryTypes, is_own)->heapIndex;
  if (!has_budget) return all.memoryProperties.memoryHeaps[heap].size;
  return budget.heapBudget[heap] - std::min(budget.heapUsage[heap], budget.heapBudget[heap]);
}

std::vector<Card> find_cards() try {
  const Vulkan vulkan;
  auto application = tagged<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.apiVersion = VK_API_VERSION_1_1;
  auto request = tagged<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  request.pApplicationInfo = &application;
  VkInstance instance = nullptr;
  if (vulkan.vkCreateInstance(&request, nullptr, &instance) != VK_SUCCESS) return {};
  const auto destroy = [&](VkInstance made) { vulkan.vkDestroyInstance(made, nullptr); };
  const std::unique_ptr<VkInstance_T, decltype(destroy)> owner(instance, destroy);

  std::vector<Card> cards;
  for (VkPhysicalDevice device :
       enumerate<VkPhysicalDevice>(vulkan.vkEnumeratePhysicalDevices, instance)) {
    cards.push_back(describe_card(device));
  }
  return cards;
} catch (const Unavailable&) {
  return {};  // A loader of Vulkan 1.0 cannot tell.
}

}  // namespace assay::shaders
