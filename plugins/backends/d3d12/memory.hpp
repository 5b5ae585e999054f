// Buffers, their states, and moving bytes to, from and between them.
#pragma once

#include <span>
#include <vector>

#include <assay/backend.hpp>

#include "queue.hpp"

namespace assay::d3d12::ASSAY_D3D12_NAMESPACE {

/// Of a buffer's size, and of where a kernel's argument starts in it.
constexpr uint64_t alignment_bytes = 256;

class Allocation : public Buffer {
 public:
  Allocation(Queue& queue, uint64_t bytes, uint32_t place);
  ~Allocation() override { queue_.finish_or_lose(); }

  uint64_t serial() const { return serial_; }
  uint32_t place() const { return place_; }
  /// Null if it is pageable.
  ID3D12Resource* resource() const { return resource_.get(); }
  /// Null if it is the device's. Wait for the queue before using it.
  std::byte* host_address() const { return host_address_; }

  /// Throws Invalid unless the range lies inside it.
  void check_range(uint64_t offset_bytes, uint64_t length_bytes) const;
  /// Records the barrier, if any, that the next command needs in order to use it so.
  void use_as(D3D12_RESOURCE_STATES state);

 private:
  Queue& queue_;
  uint64_t serial_;
  uint64_t bytes_;
  uint32_t place_;
  Owner<ID3D12Resource> resource_;
  std::vector<std::byte> pageable_;
  std::byte* host_address_ = nullptr;
  D3D12_RESOURCE_STATES state_ = D3D12_RESOURCE_STATE_COMMON;
  uint64_t state_submission_ = 0;
};

/// Each function keeps the contract of its namesake in backend.h or abilities/copy.h.
class Transfers {
 public:
  explicit Transfers(Queue& queue) : queue_(queue) {}

  void write(Allocation& to, uint64_t offset_bytes, std::span<const std::byte> from);
  void read(Allocation& from, uint64_t offset_bytes, std::span<std::byte> to);
  void copy(Allocation& to, uint64_t to_offset_bytes, Allocation& from, uint64_t from_offset_bytes,
            uint64_t bytes);

 private:
  Allocation& staging();

  Queue& queue_;
  std::unique_ptr<Allocation> staging_;
};

}  // namespace assay::d3d12::ASSAY_D3D12_NAMESPACE
