#include "memory.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/core.h>

#include <assay/tensor.hpp>

#include "common/text.hpp"

namespace assay::wgpu {
namespace {

constexpr uint64_t word_bytes = 4;
constexpr uint64_t widest_vector_bytes = 32;
/// Reads and writes pass through host memory of the driver's, this much at a time.
constexpr uint64_t chunk_bytes = 16U << 20U;

WGPUBufferUsage usage_in(uint32_t place, const Adapter& adapter) {
  const WGPUBufferUsage copies = WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
  if (place == ASSAY_PLACE_DEVICE) return copies | WGPUBufferUsage_Storage;
  if (place != ASSAY_PLACE_PINNED) throw Unsupported("wgpu cannot reach another device's memory");
  if (!adapter.has(feature(WGPUNativeFeature_MappablePrimaryBuffers))) {
    throw Unsupported("this adapter has no host memory that it can copy both to and from");
  }
  // What the host may read lies in the host's memory; what it may write can lie on the card.
  return copies | WGPUBufferUsage_MapRead;
}

}  // namespace

void Allocation::check_range(uint64_t offset_bytes, uint64_t length_bytes) const {
  if (offset_bytes > bytes || length_bytes > bytes - offset_bytes) {
    throw Invalid(fmt::format("{} bytes at offset {} pass the end of a buffer of {}", length_bytes,
                              offset_bytes, bytes));
  }
}

OwnedBuffer create_buffer(Queue& queue, uint64_t bytes, WGPUBufferUsage usage) {
  WGPUBufferDescriptor descriptor{};
  descriptor.usage = usage;
  descriptor.size = bytes;
  const std::string doing = "allocating " + bytes_text(bytes);
  queue.check(doing);
  OwnedBuffer buffer(api().wgpuDeviceCreateBuffer(queue.device(), &descriptor));
  queue.check(doing);
  return buffer;
}

std::unique_ptr<Allocation> Memory::allocate(uint64_t bytes, uint32_t place) {
  const uint64_t limit = queue_.adapter().facts["max_buffer_bytes"].count();
  if (bytes > limit) {
    throw Unsupported(fmt::format(
        "a buffer of {} bytes is needed, and the device binds at most {} (max_buffer_bytes)", bytes,
        limit));
  }
  auto made = std::make_unique<Allocation>();
  made->serial = ++allocations_;
  made->bytes = round_up(std::max<uint64_t>(bytes, 1), widest_vector_bytes);
  made->place = place;
  if (place == ASSAY_PLACE_PAGEABLE) {
    made->pageable.resize(made->bytes);
  } else {
    made->handle = create_buffer(queue_, made->bytes, usage_in(place, queue_.adapter()));
  }
  return made;
}

void Memory::write(Allocation& to, uint64_t offset_bytes, std::span<const std::byte> from) {
  to.check_range(offset_bytes, from.size());
  queue_.finish();  // wgpu would put the write before what is recorded.
  if (to.handle) return upload(to.handle.get(), offset_bytes, from);
  std::copy(from.begin(), from.end(), to.pageable.data() + offset_bytes);
}

void Memory::read(const Allocation& from, uint64_t offset_bytes, std::span<std::byte> to) {
  from.check_range(offset_bytes, to.size());
  if (from.handle) return download(from.handle.get(), offset_bytes, to);
  queue_.finish();
  std::copy_n(from.pageable.data() + offset_bytes, to.size(), to.begin());
}

void Memory::copy(Allocation& to, uint64_t to_offset_bytes, const Allocation& from,
                  uint64_t from_offset_bytes, uint64_t bytes) {
  to.check_range(to_offset_bytes, bytes);
  from.check_range(from_offset_bytes, bytes);
  if (&to == &from) throw Unsupported("wgpu cannot copy within one buffer");
  if (!from.handle) {
    return write(to, to_offset_bytes, std::span(from.pageable).subspan(from_offset_bytes, bytes));
  }
  if (!to.handle) {
    return read(from, from_offset_bytes, std::span(to.pageable).subspan(to_offset_bytes, bytes));
  }

  if ((to_offset_bytes | from_offset_bytes | bytes) % word_bytes != 0) {
    throw Unsupported("wgpu copies whole words: sizes and offsets must be multiples of 4 bytes");
  }
  api().wgpuCommandEncoderCopyBufferToBuffer(queue_.encoder(), from.handle.get(), from_offset_bytes,
                                             to.handle.get(), to_offset_bytes, bytes);
}

void Memory::upload(WGPUBuffer to, uint64_t offset_bytes, std::span<const std::byte> from) {
  while (!from.empty()) {
    const uint64_t skipped = offset_bytes % word_bytes;
    uint64_t bytes = std::min(from.size(), chunk_bytes) / word_bytes * word_bytes;
    if (skipped == 0 && bytes != 0) {
      api().wgpuQueueWriteBuffer(queue_.handle(), to, offset_bytes, from.data(), bytes);
    } else {  // A part of a word: its other bytes are read, and written back.
      std::array<std::byte, word_bytes> word{};
      download(to, offset_bytes - skipped, word);
      bytes = std::min(from.size(), word_bytes - skipped);
      std::memcpy(&word.at(skipped), from.data(), bytes);
      api().wgpuQueueWriteBuffer(queue_.handle(), to, offset_bytes - skipped, &word, word_bytes);
    }
    queue_.finish();
    offset_bytes += bytes;
    from = from.subspan(bytes);
  }
}

void Memory::download(WGPUBuffer from, uint64_t offset_bytes, std::span<std::byte> to) {
  while (!to.empty()) {
    const uint64_t skipped = offset_bytes % word_bytes;
    const uint64_t bytes = std::min(to.size(), chunk_bytes - skipped);
    const uint64_t staged = round_up(skipped + bytes, word_bytes);
    if (staged > staging_bytes_) {
      staging_ = create_buffer(queue_, staged, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
      staging_bytes_ = staged;
    }
    api().wgpuCommandEncoderCopyBufferToBuffer(queue_.encoder(), from, offset_bytes - skipped,
                                               staging_.get(), 0, staged);
    queue_.finish();
    std::memcpy(to.data(), map_staging(staged) + skipped, bytes);
    api().wgpuBufferUnmap(staging_.get());
    offset_bytes += bytes;
    to = to.subspan(bytes);
  }
}

const std::byte* Memory::map_staging(uint64_t bytes) {
  bool mapped = false;
  WGPUBufferMapCallbackInfo answer{};
  answer.mode = WGPUCallbackMode_AllowProcessEvents;
  answer.userdata1 = &mapped;
  answer.callback = [](WGPUMapAsyncStatus status, WGPUStringView, void* flag, void*) {
    *static_cast<bool*>(flag) = status == WGPUMapAsyncStatus_Success;
  };
  api().wgpuBufferMapAsync(staging_.get(), WGPUMapMode_Read, 0, bytes, answer);
  queue_.finish();
  if (!mapped) throw Failed("wgpu could not map " + bytes_text(bytes) + " to read them back");
  const void* first = api().wgpuBufferGetConstMappedRange(staging_.get(), 0, bytes);
  return static_cast<const std::byte*>(first);
}

}  // namespace assay::wgpu
