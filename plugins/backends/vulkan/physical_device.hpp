// The devices that Vulkan offers, and the facts of each.
#pragma once

#include <list>
#include <string>
#include <vector>

#include <assay/schema.hpp>
#include <assay/value.hpp>

#include "features.hpp"

namespace assay::vulkan {

struct PhysicalDevice {
  explicit PhysicalDevice(VkPhysicalDevice device);

  const VkPhysicalDeviceLimits& limits() const { return properties.limits; }

  VkPhysicalDevice handle;
  VkPhysicalDeviceProperties properties;
  uint32_t version;  ///< Of Vulkan, as the backend uses it.
  Features features;
  VkPhysicalDeviceVulkan11Properties v11{};
  VkPhysicalDeviceVulkan12Properties v12{};
  VkPhysicalDeviceVulkan13Properties v13{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::vector<VkCooperativeMatrixPropertiesKHR> matrices;  ///< Those of a subgroup.
  uint32_t queue_family = 0;
  uint32_t timestamp_bits = 0;  ///< 0 if its queue has no timestamps.
  Value facts;
};

/// In the order of their indices, for the life of the process. Throws Unavailable if there is none.
const std::list<PhysicalDevice>& physical_devices();

/// Such as "f16". Empty if assay has no name for it.
std::string component_name(VkComponentTypeKHR type);

/// The facts beyond those that the host knows.
std::vector<Field> fact_schema();

}  // namespace assay::vulkan
