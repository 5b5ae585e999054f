#include "memory.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include <assay/tensor.hpp>

#include "common/text.hpp"

namespace assay::gpu {
namespace {

Owned allocate_on_peer(uint64_t bytes, uint32_t device, uint32_t peer) {
  if (peer == device) throw Invalid("a device is not its own peer; name another");
  // Without a direct path the driver would copy through the host, and call it a peer copy.
  if (!driver().can_reach(device, require_device(peer)) || !driver().can_reach(peer, device)) {
    throw Unsupported(
        fmt::format("devices {} and {} cannot reach each other's memory", device, peer));
  }
  Owned memory;
  try {
    driver().select(peer);
    driver().enable_peer(device);
    memory = allocate_on_current_device(bytes);
  } catch (const Error&) {
    driver().select(device);
    throw;
  }
  driver().select(device);
  driver().enable_peer(peer);
  return memory;
}

Owned allocate_in(uint32_t place, uint64_t bytes, uint32_t device, uint32_t peer) {
  constexpr uint64_t page_bytes = 4096;
  switch (place) {
    case ASSAY_PLACE_DEVICE: return allocate_on_current_device(bytes);
    case ASSAY_PLACE_PINNED: return driver().allocate_pinned(bytes);
    case ASSAY_PLACE_PAGEABLE:
      return {std::aligned_alloc(page_bytes, round_up(bytes, page_bytes)), std::free};
    case ASSAY_PLACE_PEER: return allocate_on_peer(bytes, device, peer);
    default: throw Unsupported(fmt::format("there is no place {} for memory here", place));
  }
}

}  // namespace

Memory::Memory(uint64_t bytes, uint32_t place, uint32_t device, uint32_t peer)
    : owned_(allocate_in(place, std::max<uint64_t>(bytes, 1), device, peer)),
      bytes_(bytes),
      place_(place) {
  if (!owned_) throw Unsupported("the host cannot give " + bytes_text(bytes) + " of its memory");
}

std::byte* Memory::part(uint64_t offset_bytes, uint64_t bytes) const {
  if (offset_bytes > bytes_ || bytes > bytes_ - offset_bytes) {
    throw Failed(
        fmt::format("{} bytes at {} lie outside a buffer of {}", bytes, offset_bytes, bytes_));
  }
  return static_cast<std::byte*>(address()) + offset_bytes;
}

uint32_t require_device(uint32_t index) {
  const uint32_t count = driver().device_count();
  if (index < count) return index;
  throw Unavailable(fmt::format("there is no device {}: the driver shows {}", index, count));
}

Owned allocate_on_current_device(uint64_t bytes) {
  if (Owned memory = driver().allocate(bytes)) return memory;
  throw Unsupported(fmt::format("needs {} more of the device's memory, and {} is free",
                                bytes_text(bytes), bytes_text(driver().free_bytes())));
}

Owned require_pinned(uint64_t bytes) {
  Owned memory = driver().allocate_pinned(bytes);
  if (!memory) throw Failed("the driver cannot pin any more host memory");
  return memory;
}

}  // namespace assay::gpu
