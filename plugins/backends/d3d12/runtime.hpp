// All that differs between the two runtimes, which vkd3d_runtime.cpp and wsl_runtime.cpp supply.
#pragma once

#include <assay/abilities/compiler.h>
#include <assay/value.hpp>

#include "direct3d.hpp"
#include "shader.hpp"

namespace assay::d3d12::ASSAY_D3D12_NAMESPACE {

/// Direct3D's own limits, which a device under vkd3d may fall short of.
struct Limits {
  uint64_t buffer_bytes = (2ULL << 30U) - 256;
  uint64_t grid = 65535;
  uint64_t block_threads = 1024;
  uint64_t block_depth = 64;
  uint64_t shared_bytes = 32768;
  uint64_t root_constant_bytes = 256;
  bool has_buffer_barriers = true;
};

struct Adapter {
  void* handle;  ///< The runtime's own, for the life of the process.
  Value facts;   ///< But for those that follow from `limits`.
  Limits limits{};
};

/// Hardware comes first. Throws Unavailable if there is none, or no compiler.
std::vector<Adapter> find_adapters();

/// What is left of the process's budget of the adapter's own memory. Beyond that, buffers are moved
/// to the host's memory, and no call fails.
uint64_t free_bytes_of(const Adapter& adapter);

HRESULT create_device(const Adapter& adapter, REFIID type, void** device);
HRESULT serialize_root_signature(const D3D12_ROOT_SIGNATURE_DESC& signature, ID3DBlob** bytes);
Shader compile_for(ID3D12Device& device, const assay_source& source);

}  // namespace assay::d3d12::ASSAY_D3D12_NAMESPACE
