// lavapipe, as each backend that runs shaders reaches it.
#pragma once

#include <string>

#include "tests/plugins/backends/d3d12/lavapipe.hpp"
#include "tests/plugins/backends/vulkan/lavapipe.hpp"
#include "tests/plugins/backends/wgpu/lavapipe.hpp"

namespace assay::test {

/// vulkan takes a newer Mesa than the others, so a process can test either it or them.
inline uint32_t lavapipe_on(const std::string& backend) {
  if (backend == "d3d12") return d3d12_lavapipe_index();
  return backend == "vulkan" ? vulkan_lavapipe_index() : lavapipe_index();
}

}  // namespace assay::test
