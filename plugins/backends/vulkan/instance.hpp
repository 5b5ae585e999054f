// The process's Vulkan instance, and what the validation layers say of it.
#pragma once

#include <optional>
#include <string>

#include "api.hpp"

namespace assay::vulkan {

/// The newest version of Vulkan that the backend uses.
inline constexpr uint32_t newest_version = VK_API_VERSION_1_3;

/// It is never destroyed, as the drivers may have gone first at exit. Throws Unavailable.
VkInstance instance();

/// Whether ASSAY_VULKAN_VALIDATE asks for Khronos' validation layers.
bool validates();

/// The layers' first message since the last call. Later ones follow from the first.
std::optional<std::string> take_validation_message();

}  // namespace assay::vulkan
