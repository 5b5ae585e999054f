// Direct3D 12 as Windows lends it to WSL 2, on each of DXCore's adapters.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <assay/library.hpp>

#include "compiler.hpp"
#include "runtime.hpp"
#include "shaders/facts.hpp"

namespace assay::d3d12::wsl {
namespace {

Library open_lent(const std::string& name) {
  return {{name, "/usr/lib/wsl/lib/" + name}, "run `wsl --update` in Windows"};
}

struct Api {
  Library direct3d = open_lent("libd3d12.so");
  ASSAY_IMPORT(direct3d, D3D12CreateDevice);
  ASSAY_IMPORT(direct3d, D3D12SerializeRootSignature);
  Library dxcore = open_lent("libdxcore.so");
  HRESULT(*create_factory)
  (REFIID, void**) = dxcore.require<HRESULT (*)(REFIID, void**)>("DXCoreCreateAdapterFactory");
};

const Api& api() {
  static const Api opened;
  return opened;
}

/// Zeros if the adapter does not tell.
template <class Property>
Property property(IDXCoreAdapter& adapter, DXCoreAdapterProperty which) {
  Property value{};
  return SUCCEEDED(adapter.GetProperty(which, &value)) ? value : Property{};
}

std::string name_of(IDXCoreAdapter& adapter) {
  size_t bytes = 0;
  adapter.GetPropertySize(DXCoreAdapterProperty::DriverDescription, &bytes);
  std::vector<char> name(bytes + 1);
  adapter.GetProperty(DXCoreAdapterProperty::DriverDescription, bytes, name.data());
  return name.data();
}

/// Zeros if the runtime does not know the feature.
template <class Options>
Options options_of(ID3D12Device& device, D3D12_FEATURE feature, Options options = {}) {
  return SUCCEEDED(device.CheckFeatureSupport(feature, &options, sizeof options)) ? options
                                                                                  : Options{};
}

/// As in 0x62 for 6.2, and at most 6.6. A runtime refuses to be asked about one that it lacks.
uint32_t shader_model_of(ID3D12Device& device) {
  for (uint32_t asked = D3D_SHADER_MODEL_6_6; asked >= D3D_SHADER_MODEL_6_0; --asked) {
    const auto answer = options_of<D3D12_FEATURE_DATA_SHADER_MODEL>(
        device, D3D12_FEATURE_SHADER_MODEL, {static_cast<D3D_SHADER_MODEL>(asked)});
    if (answer.HighestShaderModel != 0) return answer.HighestShaderModel;
  }
  return 0;
}

void add_features(ID3D12Device& device, Value& facts) {
  const auto basic =
      options_of<D3D12_FEATURE_DATA_D3D12_OPTIONS>(device, D3D12_FEATURE_D3D12_OPTIONS);
  const auto waves =
      options_of<D3D12_FEATURE_DATA_D3D12_OPTIONS1>(device, D3D12_FEATURE_D3D12_OPTIONS1);
  const auto narrow =
      options_of<D3D12_FEATURE_DATA_D3D12_OPTIONS4>(device, D3D12_FEATURE_D3D12_OPTIONS4);
  facts.set("f16", narrow.Native16BitShaderOpsSupported != 0 &&
                       shader_model_of(device) >= D3D_SHADER_MODEL_6_2);
  facts.set("f64", basic.DoublePrecisionFloatShaderOps != 0);
  facts.set("i64", waves.Int64ShaderOps != 0);
  facts.set("subgroups", waves.WaveOps != 0);
  if (waves.WaveOps != 0 && waves.WaveLaneCountMin == waves.WaveLaneCountMax)
    facts.set("wave_size", waves.WaveLaneCountMin);
}

/// DXCore has no UUID, and the PCI bus is Windows' and not ours.
Value describe(IDXCoreAdapter& adapter) {
  using enum DXCoreAdapterProperty;
  const auto version = property<uint64_t>(adapter, DriverVersion);
  Value facts =
      Value::Map{{"name", name_of(adapter)},
                 {"kind", property<bool>(adapter, IsHardware) ? "gpu" : "cpu"},
                 {"driver", fmt::format("{}.{}.{}.{}", version >> 48U, version >> 32U & 0xffffU,
                                        version >> 16U & 0xffffU, version & 0xffffU)},
                 {"runtime", "WSL"},
                 {"compiler", dxc().version}};
  if (const char* vendor =
          shaders::vendor_of(property<DXCoreHardwareID>(adapter, HardwareID).vendorID))
    facts.set("vendor", vendor);
  const auto memory_bytes = property<uint64_t>(adapter, DedicatedAdapterMemory);
  if (memory_bytes != 0 && !property<bool>(adapter, IsIntegrated))
    facts.set("memory_bytes", memory_bytes);
  return facts;
}

Owner<IDXCoreAdapterList> list_adapters() {
  // DXCORE_ADAPTER_ATTRIBUTE_D3D12_CORE_COMPUTE, which its header declares and does not define.
  constexpr GUID computes{
      0x248e2800, 0xa793, 0x4724, {0xab, 0xaa, 0x23, 0xa6, 0xde, 0x1b, 0xe0, 0x90}};
  Owner<IDXCoreAdapterFactory> factory;
  Owner<IDXCoreAdapterList> list;
  if (FAILED(api().create_factory(ASSAY_D3D12_INTO(factory)))) return nullptr;
  if (FAILED(factory->CreateAdapterList(1, &computes, ASSAY_D3D12_INTO(list)))) return nullptr;
  const std::array order{DXCoreAdapterPreference::Hardware,
                         DXCoreAdapterPreference::HighPerformance};
  list->Sort(order.size(), order.data());
  return list;
}

}  // namespace

std::vector<Adapter> find_adapters() {
  std::vector<Adapter> found;
  const Owner<IDXCoreAdapterList> list = list_adapters();
  for (uint32_t index = 0; list && index < list->GetAdapterCount(); ++index) {
    Owner<IDXCoreAdapter> handle;
    if (FAILED(list->GetAdapter(index, ASSAY_D3D12_INTO(handle)))) continue;
    Adapter adapter{handle.get(), describe(*handle)};
    Owner<ID3D12Device> device;
    if (FAILED(create_device(adapter, ASSAY_D3D12_INTO(device)))) continue;
    if (shader_model_of(*device) < D3D_SHADER_MODEL_6_0) continue;  // DXC makes nothing older.
    add_features(*device, adapter.facts);
    adapter.handle = handle.release();
    found.push_back(std::move(adapter));
  }
  if (!found.empty()) return found;
  throw Unavailable(
      "Windows lends WSL no adapter of shader model 6; update the GPU's driver there");
}

uint64_t free_bytes_of(const Adapter& adapter) {
  const DXCoreAdapterMemoryBudgetNodeSegmentGroup own{0, DXCoreSegmentGroup::Local};
  DXCoreAdapterMemoryBudget memory{};
  auto& handle = *static_cast<IDXCoreAdapter*>(adapter.handle);
  if (FAILED(handle.QueryState(DXCoreAdapterState::AdapterMemoryBudget, &own, &memory)))
    return adapter.facts.has("memory_bytes") ? adapter.facts["memory_bytes"].count() : UINT64_MAX;
  return memory.budget - std::min(memory.currentUsage, memory.budget);
}

HRESULT create_device(const Adapter& adapter, REFIID type, void** device) {
  return api().D3D12CreateDevice(static_cast<IDXCoreAdapter*>(adapter.handle),
                                 D3D_FEATURE_LEVEL_11_0, type, device);
}

HRESULT serialize_root_signature(const D3D12_ROOT_SIGNATURE_DESC& signature, ID3DBlob** bytes) {
  return api().D3D12SerializeRootSignature(&signature, D3D_ROOT_SIGNATURE_VERSION_1_0, bytes,
                                           nullptr);
}

Shader compile_for(ID3D12Device& device, const assay_source& source) {
  return compile_with_dxc(source, fmt::format("cs_6_{}", shader_model_of(device) % 16));
}

}  // namespace assay::d3d12::wsl
