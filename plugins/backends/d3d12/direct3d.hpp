// Direct3D 12's declarations, and owners for its objects.
//
// vkd3d's methods have Windows' calling convention, and WSL's have Linux's. So whatever includes
// this is compiled twice, once with each one's own headers and in a namespace of its own.
#pragma once

#include <memory>

#define NOMINMAX
#ifdef ASSAY_D3D12_WSL
#define ASSAY_D3D12_NAMESPACE wsl
#include <wsl/winadapter.h>
// The others need that one first, and the last needs those.
#include <directx/d3d12.h>
#include <directx/dxcore.h>
#include <dxguids/dxguids.h>
#else
#define ASSAY_D3D12_NAMESPACE vkd3d
#define WIDL_EXPLICIT_AGGREGATE_RETURNS
#define typeof __typeof__  // Its __uuidof needs it.
#include <vkd3d.h>
#endif
#undef interface

namespace assay::d3d12::ASSAY_D3D12_NAMESPACE {

/// Set once a device is lost. vkd3d would then wait for ever as it releases one, so all objects
/// are left as they are.
inline bool device_is_lost = false;

struct Releaser {
  void operator()(IUnknown* object) const {
    if (!device_is_lost) object->Release();
  }
};
template <class Object>
using Owner = std::unique_ptr<Object, Releaser>;

/// Stands for the last two arguments of a call that makes an object, which `owner` then has.
#define ASSAY_D3D12_INTO(owner) \
  __uuidof(typename decltype(Receiver(owner))::Object), Receiver(owner).address()

template <class Made>
class Receiver {
 public:
  using Object = Made;
  explicit Receiver(Owner<Made>& owner) : owner_(owner) {}
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  ~Receiver() { owner_.reset(static_cast<Made*>(made_)); }

  void** address() { return &made_; }

 private:
  Owner<Made>& owner_;
  void* made_ = nullptr;
};

}  // namespace assay::d3d12::ASSAY_D3D12_NAMESPACE
