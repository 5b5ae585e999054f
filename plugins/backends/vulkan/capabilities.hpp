// Whether a device can run a module. A driver need not check that, and may crash or compute
// anything. These throw Unsupported.
#pragma once

#include <string>

#include "constants.hpp"
#include "physical_device.hpp"

namespace assay::vulkan {

/// Its version, capabilities and extensions.
void require_capabilities(const PhysicalDevice& device, const Module& module,
                          const std::string& file);

/// What rests on its constants: its shared memory, and the shapes of its cooperative matrices.
void require_resources(const PhysicalDevice& device, const Module& module,
                       const Constants& constants, const std::string& file);

}  // namespace assay::vulkan
