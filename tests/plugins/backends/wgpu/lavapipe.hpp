// Which of wgpu's devices is lavapipe, on which these tests run on every machine.
#pragma once

#include <assay/error.hpp>

#include "tests/support/rig.hpp"

namespace assay::test {

inline uint32_t lavapipe_index() {
  const Value::List devices = devices_of("wgpu");
  for (uint32_t index = 0; index < devices.size(); ++index) {
    const Value& facts = devices[index];
    if (facts["api"] == "vulkan" && facts["name"].text().starts_with("llvmpipe")) return index;
  }
  throw Failed("lavapipe is missing; install mesa-vulkan-drivers and libvulkan1");
}

}  // namespace assay::test
