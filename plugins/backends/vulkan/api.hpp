// Vulkan's loader, which is opened on first use; its errors; and owners for its handles.
#pragma once

#include <memory>
#include <string_view>
#include <type_traits>

#include <vulkan/vulkan_core.h>

#include <assay/library.hpp>

#include "shaders/vulkan_card.hpp"

namespace assay::vulkan {

using shaders::enumerate;
using shaders::tagged;

inline constexpr const char* driver_remedy =
    "install libvulkan1 with your GPU's driver, or with mesa-vulkan-drivers to run on the CPU";

struct Api {
  Library library{{"libvulkan.so.1"}, driver_remedy};
  ASSAY_IMPORT(library, vkAllocateCommandBuffers);
  ASSAY_IMPORT(library, vkAllocateDescriptorSets);
  ASSAY_IMPORT(library, vkAllocateMemory);
  ASSAY_IMPORT(library, vkBeginCommandBuffer);
  ASSAY_IMPORT(library, vkBindBufferMemory);
  ASSAY_IMPORT(library, vkCmdBindDescriptorSets);
  ASSAY_IMPORT(library, vkCmdBindPipeline);
  ASSAY_IMPORT(library, vkCmdCopyBuffer);
  ASSAY_IMPORT(library, vkCmdDispatch);
  ASSAY_IMPORT(library, vkCmdPipelineBarrier);
  ASSAY_IMPORT(library, vkCmdPushConstants);
  ASSAY_IMPORT(library, vkCmdResetQueryPool);
  ASSAY_IMPORT(library, vkCmdWriteTimestamp);
  ASSAY_IMPORT(library, vkCreateBuffer);
  ASSAY_IMPORT(library, vkCreateCommandPool);
  ASSAY_IMPORT(library, vkCreateComputePipelines);
  ASSAY_IMPORT(library, vkCreateDescriptorPool);
  ASSAY_IMPORT(library, vkCreateDescriptorSetLayout);
  ASSAY_IMPORT(library, vkCreateDevice);
  ASSAY_IMPORT(library, vkCreateInstance);
  ASSAY_IMPORT(library, vkCreatePipelineLayout);
  ASSAY_IMPORT(library, vkCreateQueryPool);
  ASSAY_IMPORT(library, vkCreateSemaphore);
  ASSAY_IMPORT(library, vkCreateShaderModule);
  ASSAY_IMPORT(library, vkDestroyBuffer);
  ASSAY_IMPORT(library, vkDestroyCommandPool);
  ASSAY_IMPORT(library, vkDestroyDescriptorPool);
  ASSAY_IMPORT(library, vkDestroyDescriptorSetLayout);
  ASSAY_IMPORT(library, vkDestroyDevice);
  ASSAY_IMPORT(library, vkDestroyPipeline);
  ASSAY_IMPORT(library, vkDestroyPipelineLayout);
  ASSAY_IMPORT(library, vkDestroyQueryPool);
  ASSAY_IMPORT(library, vkDestroySemaphore);
  ASSAY_IMPORT(library, vkDestroyShaderModule);
  ASSAY_IMPORT(library, vkEndCommandBuffer);
  ASSAY_IMPORT(library, vkEnumerateDeviceExtensionProperties);
  ASSAY_IMPORT(library, vkEnumeratePhysicalDevices);
  ASSAY_IMPORT(library, vkFreeMemory);
  ASSAY_IMPORT(library, vkGetBufferMemoryRequirements);
  ASSAY_IMPORT(library, vkGetDeviceQueue);
  ASSAY_IMPORT(library, vkGetInstanceProcAddr);
  ASSAY_IMPORT(library, vkGetPhysicalDeviceFeatures2);
  ASSAY_IMPORT(library, vkGetPhysicalDeviceMemoryProperties);
  ASSAY_IMPORT(library, vkGetPhysicalDeviceProperties);
  ASSAY_IMPORT(library, vkGetPhysicalDeviceProperties2);
  ASSAY_IMPORT(library, vkGetPhysicalDeviceQueueFamilyProperties);
  ASSAY_IMPORT(library, vkGetQueryPoolResults);
  ASSAY_IMPORT(library, vkMapMemory);
  ASSAY_IMPORT(library, vkQueueSubmit);
  ASSAY_IMPORT(library, vkResetCommandPool);
  ASSAY_IMPORT(library, vkUpdateDescriptorSets);
  ASSAY_IMPORT(library, vkWaitSemaphores);
};

/// Throws Unavailable.
const Api& api();

/// Throws Unsupported for a lack of memory, and Failed for any other error.
void check(VkResult result, std::string_view doing);

/// Calls `Destroy`, a member of Api, for an object of a device.
template <auto Destroy>
struct Destroyer {
  VkDevice device = nullptr;
  void operator()(auto* handle) const { (api().*Destroy)(device, handle, nullptr); }
};

template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

/// Has `owner` own what a vkCreate or vkAllocate function makes.
template <class Owner, class Function, class Info>
void create(Owner& owner, Function function, VkDevice device, const Info& info,
            std::string_view doing) {
  typename Owner::pointer handle = nullptr;
  check(function(device, &info, nullptr, &handle), doing);
  owner = Owner(handle, {device});
}

/// Puts `part` into the chain of structs that starts at `head`.
template <class Head, class Part>
void chain(Head& head, Part& part) {
  part.pNext = const_cast<void*>(static_cast<const void*>(head.pNext));
  head.pNext = &part;
}

}  // namespace assay::vulkan
