// The features and extensions that a device is opened with: all that a compute shader can use.
#pragma once

#include <array>
#include <list>
#include <vector>

#include "api.hpp"
#include "common/words.hpp"

namespace assay::vulkan {

/// Its structs point to each other.
class Features {
 public:
  /// The device has at least Vulkan 1.2.
  Features(VkPhysicalDevice device, uint32_t version);
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;

  bool offers(std::string_view extension) const { return contains(offered_, extension); }
  bool enables(std::string_view extension) const;

  VkPhysicalDeviceFeatures2 all{};  ///< The head of the chain.
  VkPhysicalDeviceVulkan11Features v11{};
  VkPhysicalDeviceVulkan12Features v12{};
  VkPhysicalDeviceVulkan13Features v13{};  ///< All false before Vulkan 1.3.
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices{};
  VkPhysicalDeviceCooperativeMatrix2FeaturesNV matrices2{};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_floats{};
  std::vector<const char*> extensions;

 private:
  /// Any extension's struct of features, which is only passed back as the device filled it.
  struct OpaqueFeatures {
    VkStructureType sType;
    void* pNext;
    std::array<VkBool32, 32> flags;
  };

  Words offered_;
  std::list<OpaqueFeatures> others_;
};

}  // namespace assay::vulkan
