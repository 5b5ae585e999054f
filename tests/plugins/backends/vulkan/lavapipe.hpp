// The lavapipe of packaging/install-lavapipe, under Khronos' validation layers. Link test_lavapipe.
#pragma once

#include <cstdlib>
#include <string>

#include <assay/error.hpp>

#include "common/files.hpp"

namespace assay::test {

/// From now on any validation message fails a case, here and in the programs that this process
/// starts. Call it before the first use of Vulkan.
inline void use_validation_layers() {
  if (!is_folder(LAVAPIPE_ROOT)) throw Failed("run packaging/install-lavapipe");
  setenv("VK_LAYER_PATH", LAVAPIPE_ROOT "/share/vulkan/explicit_layer.d", 1);
  setenv("ASSAY_VULKAN_VALIDATE", "1", 1);
}

/// The same, with that lavapipe as the only driver.
inline void use_validated_lavapipe() {
  use_validation_layers();
  const Words manifests = files_in(LAVAPIPE_ROOT "/share/vulkan/icd.d", ".json");
  setenv("VK_DRIVER_FILES", manifests.at(0).c_str(), 1);
}

inline uint32_t vulkan_lavapipe_index() {
  use_validated_lavapipe();
  return 0;
}

}  // namespace assay::test
