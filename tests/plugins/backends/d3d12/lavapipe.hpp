// Which of d3d12's devices is lavapipe under vkd3d, on which the tests run on every machine.
#pragma once

#include <cstdlib>

#include <assay/error.hpp>

#include "tests/support/rig.hpp"

namespace assay::test {

inline uint32_t d3d12_lavapipe_index() {
  setenv("ASSAY_D3D12_RUNTIME", "vkd3d", 1);
  const Value::List devices = devices_of("d3d12");
  for (uint32_t index = 0; index < devices.size(); ++index) {
    if (devices[index]["name"].text().starts_with("llvmpipe")) return index;
  }
  throw Failed("lavapipe is missing; install mesa-vulkan-drivers");
}

}  // namespace assay::test
