// Memory on a device, on its peer or on the host.
#pragma once

#include "driver.hpp"

namespace assay::gpu {

class Memory : public Buffer {
 public:
  /// `device` must be the selected one. Throws Unsupported if there is no room.
  Memory(uint64_t bytes, uint32_t place, uint32_t device, uint32_t peer);

  void* address() const { return owned_.get(); }
  /// Throws Failed unless the part lies inside it.
  std::byte* part(uint64_t offset_bytes, uint64_t bytes) const;
  uint32_t place() const { return place_; }
  bool on_host() const { return place_ == ASSAY_PLACE_PAGEABLE || place_ == ASSAY_PLACE_PINNED; }

 private:
  Owned owned_;
  uint64_t bytes_;
  uint32_t place_;
};

/// Returns `index`, or throws Unavailable if the driver has no such device.
uint32_t require_device(uint32_t index);

/// Throws Unsupported if there is no room.
Owned allocate_on_current_device(uint64_t bytes);

/// For the backend's own needs. Throws Failed if there is no room.
Owned require_pinned(uint64_t bytes);

}  // namespace assay::gpu
