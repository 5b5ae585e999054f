// The adapters that wgpu offers, each once, and the facts of each.
#pragma once

#include <vector>

#include <assay/schema.hpp>
#include <assay/value.hpp>

#include "api.hpp"

namespace assay::wgpu {

struct Adapter {
  OwnedAdapter handle;
  WGPULimits limits{};
  Value facts;

  bool has(WGPUFeatureName feature) const {
    return api().wgpuAdapterHasFeature(handle.get(), feature) != 0;
  }
};

/// In the order of their indices, for the life of the process. Throws Unavailable if there is none.
const std::vector<Adapter>& adapters();

/// The facts beyond those that the host knows.
std::vector<Field> fact_schema();

}  // namespace assay::wgpu
