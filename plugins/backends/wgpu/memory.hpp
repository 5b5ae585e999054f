// Buffers, and moving bytes to, from and between them. WebGPU moves whole words of four bytes.
#pragma once

#include <span>
#include <vector>

#include <assay/backend.hpp>

#include "queue.hpp"

namespace assay::wgpu {

struct Allocation : Buffer {
  uint64_t serial = 0;  ///< Unlike its address, never used again.
  uint64_t bytes = 0;   ///< What was asked for, rounded up to whole vectors.
  uint32_t place = ASSAY_PLACE_DEVICE;
  OwnedBuffer handle;               ///< Null if it is pageable, and then
  std::vector<std::byte> pageable;  ///< this holds it.

  /// Throws Invalid unless the range lies inside it.
  void check_range(uint64_t offset_bytes, uint64_t length_bytes) const;
};

OwnedBuffer create_buffer(Queue& queue, uint64_t bytes, WGPUBufferUsage usage);

/// Each function keeps the contract of its namesake in backend.h or abilities/copy.h.
class Memory {
 public:
  explicit Memory(Queue& queue) : queue_(queue) {}

  std::unique_ptr<Allocation> allocate(uint64_t bytes, uint32_t place);
  void write(Allocation& to, uint64_t offset_bytes, std::span<const std::byte> from);
  void read(const Allocation& from, uint64_t offset_bytes, std::span<std::byte> to);
  void copy(Allocation& to, uint64_t to_offset_bytes, const Allocation& from,
            uint64_t from_offset_bytes, uint64_t bytes);

  void download(WGPUBuffer from, uint64_t offset_bytes, std::span<std::byte> to);

 private:
  void upload(WGPUBuffer to, uint64_t offset_bytes, std::span<const std::byte> from);
  const std::byte* map_staging(uint64_t bytes);

  Queue& queue_;
  OwnedBuffer staging_;
  uint64_t staging_bytes_ = 0;
  uint64_t allocations_ = 0;
};

}  // namespace assay::wgpu
