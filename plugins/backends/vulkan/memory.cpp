#include "memory.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include <assay/tensor.hpp>

#include "common/text.hpp"

namespace assay::vulkan {

struct Memory::Needs {
  VkBufferUsageFlags usage;
  VkMemoryPropertyFlags required;
  VkMemoryPropertyFlags preferred;
};

namespace {

constexpr uint64_t widest_vector_bytes = 32;
/// Reads and writes pass through pinned memory, this much at a time.
constexpr uint64_t chunk_bytes = 16U << 20U;

constexpr VkBufferUsageFlags tensor_usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                            VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                            VK_BUFFER_USAGE_TRANSFER_DST_BIT;
constexpr VkMemoryPropertyFlags mappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

/// Vulkan lists the plainer and the faster types first.
std::optional<uint32_t> first_type(const VkPhysicalDeviceMemoryProperties& memory,
                                   uint32_t allowed_types, VkMemoryPropertyFlags flags) {
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    const bool is_allowed = (allowed_types >> type & 1U) != 0;
    if (is_allowed && (memory.memoryTypes[type].propertyFlags & flags) == flags) return type;
  }
  return std::nullopt;
}

}  // namespace

void Allocation::check_range(uint64_t offset_bytes, uint64_t length_bytes) const {
  if (offset_bytes > bytes || length_bytes > bytes - offset_bytes) {
    throw Invalid(fmt::format("{} bytes at offset {} pass the end of a buffer of {}", length_bytes,
                              offset_bytes, bytes));
  }
}

std::unique_ptr<Allocation> Memory::create_buffer(uint64_t bytes, const Needs& needs) {
  const std::string doing = "allocating " + bytes_text(bytes);
  VkDevice device = queue_.device();
  auto made = std::make_unique<Allocation>(queue_);
  made->serial = ++allocations_;
  made->bytes = bytes;
  auto buffer = tagged<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  buffer.size = bytes;
  buffer.usage = needs.usage;
  create(made->handle, api().vkCreateBuffer, device, buffer, doing);

  VkMemoryRequirements wanted{};
  api().vkGetBufferMemoryRequirements(device, made->handle.get(), &wanted);
  const VkPhysicalDeviceMemoryProperties& types = queue_.physical().memory;
  auto type = first_type(types, wanted.memoryTypeBits, needs.required | needs.preferred);
  if (!type) type = first_type(types, wanted.memoryTypeBits, needs.required);
  if (!type) throw Unsupported(doing + ": the device has no such memory");
  if (wanted.size > types.memoryHeaps[types.memoryTypes[*type].heapIndex].size)
    check(VK_ERROR_OUT_OF_DEVICE_MEMORY, doing);
  const VkMemoryAllocateInfo request{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, wanted.size,
                                     *type};
  create(made->memory, api().vkAllocateMemory, device, request, doing);
  check(api().vkBindBufferMemory(device, made->handle.get(), made->memory.get(), 0), doing);
  if (needs.required == mappable) {
    void* mapped = nullptr;
    check(api().vkMapMemory(device, made->memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped), doing);
    made->on_host = static_cast<std::byte*>(mapped);
  }
  return made;
}

std::unique_ptr<Allocation> Memory::allocate(uint64_t bytes, uint32_t place) {
  const uint64_t limit = queue_.physical().facts["max_buffer_bytes"].count();
  if (bytes > limit) {
    throw Unsupported(fmt::format(
        "a buffer of {} bytes is needed, and the device binds at most {} (max_buffer_bytes)", bytes,
        limit));
  }
  bytes = round_up(std::max<uint64_t>(bytes, 1), widest_vector_bytes);
  if (place == ASSAY_PLACE_DEVICE)
    return create_buffer(bytes, {tensor_usage, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0});
  if (place == ASSAY_PLACE_PINNED)
    return create_buffer(bytes, {tensor_usage, mappable, VK_MEMORY_PROPERTY_HOST_CACHED_BIT});
  if (place != ASSAY_PLACE_PAGEABLE)
    throw Unsupported("vulkan cannot reach another device's memory");
  auto made = std::make_unique<Allocation>(queue_);
  made->serial = ++allocations_;
  made->bytes = bytes;
  made->pageable.resize(bytes);
  made->on_host = made->pageable.data();
  return made;
}

std::unique_ptr<Allocation> Memory::allocate_constants(uint64_t bytes) {
  return create_buffer(
      bytes, {VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, mappable, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT});
}

Allocation& Memory::staging(uint64_t bytes) {
  if (!staging_ || staging_->bytes < bytes) staging_ = allocate(bytes, ASSAY_PLACE_PINNED);
  return *staging_;
}

void Memory::write(Allocation& to, uint64_t offset_bytes, std::span<const std::byte> from) {
  to.check_range(offset_bytes, from.size());
  queue_.finish();
  if (to.on_host != nullptr) {
    std::ranges::copy(from, to.on_host + offset_bytes);
    return;
  }
  for (uint64_t at = 0; at < from.size(); at += chunk_bytes) {
    const auto part = from.subspan(at, std::min(chunk_bytes, from.size() - at));
    Allocation& stage = staging(part.size());
    std::ranges::copy(part, stage.on_host);
    copy(to, offset_bytes + at, stage, 0, part.size());
    queue_.finish();
  }
}

void Memory::read(const Allocation& from, uint64_t offset_bytes, std::span<std::byte> to) {
  from.check_range(offset_bytes, to.size());
  if (from.on_host != nullptr || to.empty()) {
    queue_.finish();
    if (!to.empty()) std::copy_n(from.on_host + offset_bytes, to.size(), to.data());
    return;
  }
  for (uint64_t at = 0; at < to.size(); at += chunk_bytes) {
    const auto part = to.subspan(at, std::min(chunk_bytes, to.size() - at));
    Allocation& stage = staging(part.size());
    copy(stage, 0, from, offset_bytes + at, part.size());
    queue_.finish();
    std::copy_n(stage.on_host, part.size(), part.data());
  }
}

void Memory::copy(Allocation& to, uint64_t to_offset_bytes, const Allocation& from,
                  uint64_t from_offset_bytes, uint64_t bytes) {
  to.check_range(to_offset_bytes, bytes);
  from.check_range(from_offset_bytes, bytes);
  if (bytes == 0) return;
  if (&to == &from && to_offset_bytes < from_offset_bytes + bytes &&
      from_offset_bytes < to_offset_bytes + bytes)
    throw Unsupported("vulkan cannot copy between ranges that overlap");
  if (!from.handle) return write(to, to_offset_bytes, {from.on_host + from_offset_bytes, bytes});
  if (!to.handle) return read(from, from_offset_bytes, {to.on_host + to_offset_bytes, bytes});
  const VkBufferCopy range{from_offset_bytes, to_offset_bytes, bytes};
  api().vkCmdCopyBuffer(queue_.next_command(), from.handle.get(), to.handle.get(), 1, &range);
}

}  // namespace assay::vulkan
