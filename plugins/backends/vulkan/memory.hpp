// Buffers in each place, and the copies between them and the host.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <assay/backend.hpp>

#include "queue.hpp"

namespace assay::vulkan {

struct Allocation : Buffer {
  explicit Allocation(Queue& used_by) : queue(used_by) {}
  ~Allocation() override { queue.finish_quietly(); }

  /// Throws Invalid if the range passes its end.
  void check_range(uint64_t offset_bytes, uint64_t length_bytes) const;

  Queue& queue;
  uint64_t serial = 0;  ///< Unlike its address, this never recurs.
  uint64_t bytes = 0;
  Owned<VkDeviceMemory, &Api::vkFreeMemory> memory;
  Owned<VkBuffer, &Api::vkDestroyBuffer> handle;  ///< Null if it is pageable.
  std::vector<std::byte> pageable;
  std::byte* on_host = nullptr;  ///< Null if it is in the device's place.
};

class Memory {
 public:
  explicit Memory(Queue& queue) : queue_(queue) {}

  std::unique_ptr<Allocation> allocate(uint64_t bytes, uint32_t place);
  /// A uniform buffer that the host writes at `on_host`, in the device's memory if that can be.
  std::unique_ptr<Allocation> allocate_constants(uint64_t bytes);

  void write(Allocation& to, uint64_t offset_bytes, std::span<const std::byte> from);
  void read(const Allocation& from, uint64_t offset_bytes, std::span<std::byte> to);
  void copy(Allocation& to, uint64_t to_offset_bytes, const Allocation& from,
            uint64_t from_offset_bytes, uint64_t bytes);

 private:
  struct Needs;

  std::unique_ptr<Allocation> create_buffer(uint64_t bytes, const Needs& needs);
  Allocation& staging(uint64_t bytes);

  Queue& queue_;
  uint64_t allocations_ = 0;
  std::unique_ptr<Allocation> staging_;
};

}  // namespace assay::vulkan
