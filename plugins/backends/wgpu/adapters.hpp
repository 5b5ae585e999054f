// The adapters that wgpu offers, each once, and the facts of each.
#pragma once

#include <vector>

#include <assay/schema.hpp>
#include <assay/value.hpp>

#include "api.hpp"
#include "identity.hpp"

namespace assay::wgpu {

struct Adapter {
  OwnedAdapter handle;
  WGPULimits limits{};
  Value facts;
  Model model{};

  bool has(WGPUFeatureName feature) const {
    return api().wgpuAdapterHasFeature(handle.get(), feature) != 0;
  }
};

/// In the order of their indices, for the life of the process. Throws Unavailable if there is none.
const std::vector<Adapter>& adapters();

/// Its facts with `uuid` and `pci`, which cost a second Vulkan instance and so are only for lists.
Value listed_facts(const Adapter& adapter);

/// The facts beyond those that the host knows.
std::vector<Field> fact_schema();

}  // namespace assay::wgpu
