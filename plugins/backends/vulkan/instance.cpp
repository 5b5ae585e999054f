#include "instance.hpp"

#include <array>
#include <cstdlib>
#include <mutex>
#include <utility>

#include <fmt/core.h>

#include "common/files.hpp"

namespace assay::vulkan {
namespace {

std::mutex message_mutex;
std::optional<std::string> first_message;

VKAPI_ATTR VkBool32 VKAPI_CALL keep_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                            VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                            const VkDebugUtilsMessengerCallbackDataEXT* data,
                                            void* /*context*/) {
  const std::lock_guard lock(message_mutex);
  if (!first_message) first_message = data->pMessage;
  return VK_FALSE;
}

void listen_to_layers(VkInstance made) {
  auto info = tagged<VkDebugUtilsMessengerCreateInfoEXT>(
      VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT);
  info.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
  info.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
  info.pfnUserCallback = keep_message;
  const auto listen = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      api().vkGetInstanceProcAddr(made, "vkCreateDebugUtilsMessengerEXT"));
  VkDebugUtilsMessengerEXT messenger = nullptr;
  check(listen(made, &info, nullptr, &messenger), "listening to the validation layers");
}

VkInstance create_instance() {
  // Drivers look for a display, and without a login session libwayland prints errors at that.
  if (std::getenv("XDG_RUNTIME_DIR") == nullptr) setenv("WAYLAND_DISPLAY", "/dev/null", 0);

  auto application = tagged<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.pApplicationName = "assay";
  application.apiVersion = newest_version;
  auto request = tagged<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  request.pApplicationInfo = &application;

  const char* layer = "VK_LAYER_KHRONOS_validation";
  const std::array extensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                              VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  const auto hazards = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  auto checks = tagged<VkValidationFeaturesEXT>(VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT);
  checks.enabledValidationFeatureCount = 1;
  checks.pEnabledValidationFeatures = &hazards;
  if (validates()) {
    request.pNext = &checks;
    request.enabledLayerCount = 1;
    request.ppEnabledLayerNames = &layer;
    request.enabledExtensionCount = extensions.size();
    request.ppEnabledExtensionNames = extensions.data();
  }

  VkInstance made = nullptr;
  const VkResult result = api().vkCreateInstance(&request, nullptr, &made);
  if (result == VK_ERROR_LAYER_NOT_PRESENT) {
    throw Unavailable(
        "Khronos' validation layers cannot be loaded; install vulkan-validationlayers, or unset "
        "ASSAY_VULKAN_VALIDATE");
  }
  if (result != VK_SUCCESS)
    throw Unavailable(fmt::format("Vulkan finds no driver; {}", driver_remedy));
  if (validates()) listen_to_layers(made);
  return made;
}

}  // namespace

VkInstance instance() {
  static VkInstance made = create_instance();
  return made;
}

bool validates() {
  static const bool is_asked = environment("ASSAY_VULKAN_VALIDATE").value_or("0") != "0";
  return is_asked;
}

std::optional<std::string> take_validation_message() {
  const std::lock_guard lock(message_mutex);
  return std::exchange(first_message, std::nullopt);
}

}  // namespace assay::vulkan
