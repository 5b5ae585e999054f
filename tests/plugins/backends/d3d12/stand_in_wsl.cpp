// Stands in for WSL's libdxcore.so and libd3d12.so, as far as listing and opening devices go. It
// has one adapter, of shader model 6.4, whose runtime knows no later model.
#include <array>
#include <cstring>
#include <string_view>

#define INITGUID
#include <wsl/winadapter.h>
// The others need that one first, and the last needs those.
#include <directx/d3d12.h>
#include <directx/dxcore.h>
#include <dxguids/dxguids.h>

namespace {

/// A COM object, which is a pointer to a table of functions. Those that are not set are null.
struct Object {
  void** table;
  std::array<void*, 40> functions{};

  Object() {
    table = functions.data();
    set(
        2, +[](void*) -> ULONG { return 1; });  // Release.
  }
  void set(size_t place, auto* function) {
    functions.at(place) = reinterpret_cast<void*>(function);
  }

  template <class Interface>
  HRESULT give(REFIID type, void** object) {
    if (!ConstexprIsEqualGUID(type, uuidof<Interface>())) return E_NOINTERFACE;
    *object = this;
    return S_OK;
  }
};

Object factory;
Object list;
Object adapter;
Object device;
Object child;  ///< Whatever the device makes.

constexpr std::string_view name{"Stand-in GPU\0", 13};

HRESULT get_property(void* /*self*/, DXCoreAdapterProperty which, size_t bytes, void* to) {
  const auto give = [&](const auto& value) {
    if (bytes != sizeof value) return E_INVALIDARG;
    std::memcpy(to, &value, bytes);
    return S_OK;
  };
  switch (which) {
    case DXCoreAdapterProperty::DriverDescription:
      return name.copy(static_cast<char*>(to), bytes) == name.size() ? S_OK : E_INVALIDARG;
    case DXCoreAdapterProperty::DriverVersion: return give(32ULL << 48U | 15U << 16U | 6094U);
    case DXCoreAdapterProperty::HardwareID: return give(DXCoreHardwareID{0x10de, 1, 0, 0});
    case DXCoreAdapterProperty::DedicatedAdapterMemory: return give(8ULL << 30U);
    case DXCoreAdapterProperty::IsHardware: return give(true);
    default: return E_INVALIDARG;
  }
}

HRESULT check_feature(void* /*self*/, D3D12_FEATURE feature, void* answer, UINT /*bytes*/) {
  if (feature == D3D12_FEATURE_SHADER_MODEL) {
    const auto asked = static_cast<D3D12_FEATURE_DATA_SHADER_MODEL*>(answer)->HighestShaderModel;
    return asked > D3D_SHADER_MODEL_6_4 ? E_INVALIDARG : S_OK;
  }
  if (feature == D3D12_FEATURE_D3D12_OPTIONS1)
    *static_cast<D3D12_FEATURE_DATA_D3D12_OPTIONS1*>(answer) = {1, 32, 32, 1024, 1, 1};
  if (feature == D3D12_FEATURE_D3D12_OPTIONS4)
    static_cast<D3D12_FEATURE_DATA_D3D12_OPTIONS4*>(answer)->Native16BitShaderOpsSupported = 1;
  return S_OK;
}

/// Other programs hold most of its memory.
HRESULT query_state(void* /*self*/, DXCoreAdapterState which, size_t /*question_bytes*/,
                    const DXCoreAdapterMemoryBudgetNodeSegmentGroup* question, size_t bytes,
                    DXCoreAdapterMemoryBudget* answer) {
  if (which != DXCoreAdapterState::AdapterMemoryBudget || bytes != sizeof *answer ||
      question->segmentGroup != DXCoreSegmentGroup::Local)
    return E_INVALIDARG;
  *answer = {1024U << 20U, 68U << 20U, 0, 0};
  return S_OK;
}

template <class... Ignored>
constexpr auto creator = +[](void*, Ignored..., REFIID, void** made) {
  *made = &child;
  return S_OK;
};

void let_it_open() {
  adapter.set(9, query_state);
  device.set(8, creator<void*>);                      // A queue.
  device.set(9, creator<UINT>);                       // An allocator.
  device.set(12, creator<UINT, UINT, void*, void*>);  // A list,
  child.set(
      9, +[](void*) { return S_OK; });  // and its Close.
  device.set(14, creator<void*>);       // A heap of descriptors,
  device.set(
      15, +[](void*, UINT) { return 32U; });  // and their size.
  device.set(36, creator<UINT64, UINT>);      // A fence.
}

}  // namespace

// The numbers are the methods' places in their interfaces.
extern "C" HRESULT DXCoreCreateAdapterFactory(REFIID riid, void** ppvFactory) {
  factory.set(
      3, +[](void*, uint32_t count, const GUID* attributes, REFIID type, void** object) {
        if (count != 1 ||
            !ConstexprIsEqualGUID(*attributes, DXCORE_ADAPTER_ATTRIBUTE_D3D12_CORE_COMPUTE))
          return E_INVALIDARG;
        return list.give<IDXCoreAdapterList>(type, object);
      });
  list.set(
      3, +[](void*, uint32_t, REFIID type, void** object) {
        return adapter.give<IDXCoreAdapter>(type, object);
      });
  list.set(
      4, +[](void*) { return 1U; });  // GetAdapterCount.
  list.set(
      7, +[](void*) { return S_OK; });  // Sort.
  adapter.set(6, get_property);
  adapter.set(
      7, +[](void*, DXCoreAdapterProperty, size_t* bytes) {
        *bytes = name.size();
        return S_OK;
      });
  device.set(13, check_feature);
  let_it_open();
  return factory.give<IDXCoreAdapterFactory>(riid, ppvFactory);
}

extern "C" HRESULT D3D12CreateDevice(IUnknown* pAdapter, D3D_FEATURE_LEVEL /*level*/, REFIID riid,
                                     void** ppDevice) {
  if (static_cast<void*>(pAdapter) != &adapter) return E_INVALIDARG;
  return device.give<ID3D12Device>(riid, ppDevice);
}

extern "C" HRESULT D3D12SerializeRootSignature(const D3D12_ROOT_SIGNATURE_DESC* /*signature*/,
                                               D3D_ROOT_SIGNATURE_VERSION /*version*/,
                                               ID3DBlob** /*bytes*/, ID3DBlob** /*error*/) {
  return E_NOTIMPL;
}
