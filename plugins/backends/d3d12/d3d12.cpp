// The d3d12 backend: Direct3D 12's adapters, with kernels in HLSL.
#include <assay/error.hpp>

#include "backend.hpp"
#include "common/files.hpp"

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  // Through this device, WSL 2 reaches Windows' drivers.
  const std::string runtime =
      environment("ASSAY_D3D12_RUNTIME").value_or(exists("/dev/dxg") ? "wsl" : "vkd3d");
  if (runtime == "wsl") return d3d12::wsl::add_to(plugin);
  if (runtime == "vkd3d") return d3d12::vkd3d::add_to(plugin);
  throw Invalid(unknown_name("ASSAY_D3D12_RUNTIME", runtime, {"wsl", "vkd3d"}));
}
