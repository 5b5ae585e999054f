#include "adapters.hpp"

#include <algorithm>
#include <cstdlib>

#include "shaders/facts.hpp"

namespace assay::wgpu {
namespace {

const char* kind_of(WGPUAdapterType type) {
  switch (type) {
    case WGPUAdapterType_DiscreteGPU:
    case WGPUAdapterType_IntegratedGPU: return "gpu";
    case WGPUAdapterType_CPU: return "cpu";
    default: return "other";
  }
}

Adapter identify_adapter(WGPUAdapter adapter) {
  WGPUAdapterInfo info{};
  api().wgpuAdapterGetInfo(adapter, &info);
  // wgpu puts the driver's name in `vendor`, and its version in `description`.
  const std::string driver = text_of(info.vendor);
  Value facts = Value::Map{
      {"name", text_of(info.device)},
      {"kind", kind_of(info.adapterType)},
      {"api", info.backendType == WGPUBackendType_Vulkan ? "vulkan" : "opengl"},
      {"driver", driver + (driver.empty() ? "" : " ") + text_of(info.description)},
      {"library", "wgpu-native " + version_text(api().wgpuGetVersion())},
  };
  if (const char* vendor = shaders::vendor_of(info.vendorID)) facts.set("vendor", vendor);
  const Model model{info.vendorID, info.deviceID};
  api().wgpuAdapterInfoFreeMembers(info);
  return {.handle = OwnedAdapter(adapter), .facts = std::move(facts), .model = model};
}

Adapter describe(WGPUAdapter handle) {
  Adapter adapter = identify_adapter(handle);
  api().wgpuAdapterGetLimits(handle, &adapter.limits);
  const WGPULimits& limits = adapter.limits;
  Value& facts = adapter.facts;

  // A tensor must fit one binding, which may hold far less than a buffer. 32 bytes are the widest
  // vector, which a kernel may read whole at a tensor's end.
  const uint64_t bindable = std::min(limits.maxBufferSize, limits.maxStorageBufferBindingSize);
  facts.set("max_buffer_bytes", bindable / 32 * 32);
  facts.set("alignment", std::max(limits.minStorageBufferOffsetAlignment, 256U));
  facts.set("max_grid", limits.maxComputeWorkgroupsPerDimension);
  facts.set("max_block_threads", limits.maxComputeInvocationsPerWorkgroup);
  facts.set("shared_bytes", limits.maxComputeWorkgroupStorageSize);
  facts.set("f16", adapter.has(WGPUFeatureName_ShaderF16));
  facts.set("f64", adapter.has(feature(WGPUNativeFeature_ShaderF64)));
  if (facts["name"].text().starts_with("llvmpipe")) {
    facts.set("max_loop_iterations", shaders::llvmpipe_loop_iterations);
  }
  return adapter;
}

std::vector<Adapter> adapters_of(WGPUInstanceBackend backend) {
  WGPUInstanceExtras extras{};
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  extras.backends = backend;
  extras.flags = WGPUInstanceFlag_DiscardHalLabels;  // And no validation layers, which cost time.
  const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain, .features = {}};
  const OwnedInstance instance(api().wgpuCreateInstance(&descriptor));  // Its adapters keep it.
  if (!instance) return {};

  const auto enumerate = api().wgpuInstanceEnumerateAdapters;
  std::vector<WGPUAdapter> handles(enumerate(instance.get(), nullptr, nullptr));
  if (!handles.empty()) enumerate(instance.get(), nullptr, handles.data());
  std::vector<Adapter> found;
  found.reserve(handles.size());
  for (WGPUAdapter handle : handles) found.push_back(describe(handle));
  return found;
}

/// wgpu lists a device once for each API that reaches it, with nothing to match the two by. So
/// OpenGL is asked only when Vulkan has no hardware, and then only adds what Vulkan lacks.
std::vector<Adapter> find_adapters() {
  // Drivers look for a display, and without a login session libwayland prints errors at that.
  if (std::getenv("XDG_RUNTIME_DIR") == nullptr) setenv("WAYLAND_DISPLAY", "/dev/null", 0);

  const auto is_hardware = [](const Adapter& adapter) { return adapter.facts["kind"] != "cpu"; };
  std::vector<Adapter> found = adapters_of(WGPUInstanceBackend_Vulkan);
  if (std::none_of(found.begin(), found.end(), is_hardware)) {
    const bool has_software = !found.empty();
    for (Adapter& adapter : adapters_of(WGPUInstanceBackend_GL)) {
      const bool computes = adapter.limits.maxComputeWorkgroupsPerDimension > 0;
      if (computes && (is_hardware(adapter) || !has_software)) found.push_back(std::move(adapter));
    }
  }
  if (found.empty()) {
    throw Unavailable(
        "wgpu finds no Vulkan or OpenGL driver; install libvulkan1 with your GPU's driver, or "
        "with mesa-vulkan-drivers to run on the CPU");
  }
  std::stable_partition(found.begin(), found.end(), is_hardware);
  return found;
}

}  // namespace

const std::vector<Adapter>& adapters() {
  // Never destroyed: at exit, the drivers may have gone first.
  static const auto* const found = new std::vector<Adapter>(find_adapters());
  return *found;
}

Value listed_facts(const Adapter& adapter) {
  Value facts = adapter.facts;
  if (facts["api"] == "vulkan" && facts["kind"] != "cpu") add_identity(adapter.model, facts);
  return facts;
}

std::vector<Field> fact_schema() {
  return shaders::fact_schema({
      choice_field("api", "the API through which wgpu drives it", {"vulkan", "opengl"}),
      text_field("library", "wgpu-native's version"),
      text_field("pci_candidates", "the addresses of identical cards, of which it is one"),
  });
}

}  // namespace assay::wgpu
