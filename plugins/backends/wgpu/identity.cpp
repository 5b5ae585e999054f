#include "identity.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include <vulkan/vulkan_core.h>

#include <assay/library.hpp>

#include "common/identity.hpp"
#include "common/words.hpp"
#include "pcie/link.hpp"

namespace assay::wgpu {
namespace {

struct Vulkan {
  Library library{{"libvulkan.so.1"}, "install libvulkan1"};
  ASSAY_IMPORT(library, vkCreateInstance);
  ASSAY_IMPORT(library, vkDestroyInstance);
  ASSAY_IMPORT(library, vkEnumerateDeviceExtensionProperties);
  ASSAY_IMPORT(library, vkEnumeratePhysicalDevices);
  ASSAY_IMPORT(library, vkGetPhysicalDeviceMemoryProperties);
  ASSAY_IMPORT(library, vkGetPhysicalDeviceProperties);
  ASSAY_IMPORT(library, vkGetPhysicalDeviceProperties2);
};

struct Card {
  Model model;
  std::string uuid{};
  std::string pci{};
  uint64_t memory_bytes = 0;  ///< 0 unless it has memory of its own.
};

template <class Struct>
Struct tagged(VkStructureType type) {
  Struct blank{};
  blank.sType = type;
  return blank;
}

/// Empty unless the list is whole.
template <class Element, class Function, class... Arguments>
std::vector<Element> enumerate(Function function, Arguments... arguments) {
  uint32_t count = 0;
  if (function(arguments..., &count, nullptr) != VK_SUCCESS) return {};
  std::vector<Element> elements(count);
  if (function(arguments..., &count, elements.data()) != VK_SUCCESS) return {};
  elements.resize(count);
  return elements;
}

bool tells_address(const Vulkan& vulkan, VkPhysicalDevice device) {
  const auto extensions = enumerate<VkExtensionProperties>(
      vulkan.vkEnumerateDeviceExtensionProperties, device, nullptr);
  return std::any_of(extensions.begin(), extensions.end(), [](const auto& extension) {
    return std::string_view(extension.extensionName) == VK_EXT_PCI_BUS_INFO_EXTENSION_NAME;
  });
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

Card describe(const Vulkan& vulkan, VkPhysicalDevice device) {
  auto all = tagged<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
  vulkan.vkGetPhysicalDeviceProperties(device, &all.properties);
  Card card{{all.properties.vendorID, all.properties.deviceID}};
  if (all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) {
    card.memory_bytes = own_heap_bytes(vulkan, device);
  }
  if (all.properties.apiVersion < VK_API_VERSION_1_1) return card;

  auto ids = tagged<VkPhysicalDeviceIDProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES);
  auto at = tagged<VkPhysicalDevicePCIBusInfoPropertiesEXT>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT);
  all.pNext = &ids;
  const bool has_address = tells_address(vulkan, device);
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
    cards.push_back(describe(vulkan, device));
  }
  return cards;
} catch (const Unavailable&) {
  return {};  // A loader of Vulkan 1.0 cannot tell.
}

}  // namespace

void add_identity(Model model, Value& facts) {
  static const std::vector<Card> all = find_cards();
  std::vector<Card> cards = all;
  std::erase_if(cards, [&](const Card& card) { return card.model != model; });
  if (cards.empty()) return;
  Words addresses;
  for (const Card& card : cards) {
    if (!card.pci.empty()) add_once(addresses, card.pci);
  }
  std::ranges::sort(addresses);
  Card one = cards.back();
  cards.pop_back();
  const auto is_as_large = [&](const Card& card) { return card.memory_bytes == one.memory_bytes; };
  if (one.memory_bytes != 0 && std::all_of(cards.begin(), cards.end(), is_as_large)) {
    facts.set("memory_bytes", one.memory_bytes);
  }
  for (const Card& other : cards) {
    // One card is listed once for each driver that can drive it.
    if (other.pci.empty() || other.pci != one.pci) {
      if (!addresses.empty()) facts.set("pci_candidates", join(addresses, " "));
      return;
    }
    if (other.uuid != one.uuid) one.uuid.clear();
  }
  if (!one.uuid.empty()) facts.set("uuid", one.uuid);
  if (!one.pci.empty()) facts.set("pci", one.pci);
  pcie::add_link(facts);
}

}  // namespace assay::wgpu
