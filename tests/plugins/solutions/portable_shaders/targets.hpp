// lavapipe, as each backend that runs shaders reaches it.
#pragma once

#include <string>

#include "tests/plugins/backends/vulkan/lavapipe.hpp"
#include "tests/plugins/backends/wgpu/lavapipe.hpp"

namespace assay::test {

inline uint32_t lavapipe_on(const std::string& backend) {
  return backend == "vulkan" ? vulkan_lavapipe_index() : lavapipe_index();
}

}  // namespace assay::test
