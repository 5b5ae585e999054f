#include "api.hpp"

#include <fmt/core.h>

namespace assay::vulkan {

const Api& api() {
  static const Api opened;
  return opened;
}

void check(VkResult result, std::string_view doing) {
  switch (result) {
    case VK_SUCCESS: return;
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      throw Unsupported(
          fmt::format("{}: the device is out of memory; try a smaller problem", doing));
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      throw Unsupported(fmt::format("{}: the host is out of memory; try a smaller problem", doing));
    case VK_ERROR_DEVICE_LOST:
      throw Failed(fmt::format(
          "{}: the device was lost, by a fault, a kernel that outran the driver's watchdog or a "
          "lack of memory; the system's log may say which",
          doing));
    default:
      throw Failed(
          fmt::format("{}: the driver returned VkResult {}", doing, static_cast<int>(result)));
  }
}

}  // namespace assay::vulkan
