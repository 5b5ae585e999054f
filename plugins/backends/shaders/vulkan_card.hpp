// A GPU's UUID, PCI address and memory, from Vulkan. Every backend that runs on Vulkan takes them
// from here, so that they agree, and one card has one lock.
#pragma once

#include <string>
#include <vector>

#include <vulkan/vulkan_core.h>

namespace assay::shaders {

struct Card {
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  std::string uuid{};         ///< Empty if it is unknown, and
  std::string pci{};          ///< so is this.
  uint64_t memory_bytes = 0;  ///< 0 unless it has memory of its own.
};

/// Its instance must be of Vulkan 1.1 or later.
Card describe_card(VkPhysicalDevice device);

/// What is left of its budget of its own memory. Beyond that a driver may move buffers to the
/// host's memory, and say nothing.
uint64_t free_bytes_on(VkPhysicalDevice device);

/// All of them, from an instance of its own.
std::vector<Card> find_cards();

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

}  // namespace assay::shaders
