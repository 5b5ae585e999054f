#include "memory.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <assay/tensor.hpp>

#include "common/text.hpp"

namespace assay::d3d12::ASSAY_D3D12_NAMESPACE {
namespace {

/// Reads and writes pass through pinned memory, this much at a time.
constexpr uint64_t staging_bytes = 16U << 20U;

Owner<ID3D12Resource> create_buffer(Queue& queue, uint64_t bytes, uint32_t place) {
  D3D12_RESOURCE_DESC buffer{};
  buffer.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER;
  buffer.Width = bytes;
  buffer.Height = buffer.DepthOrArraySize = buffer.MipLevels = buffer.SampleDesc.Count = 1;
  buffer.Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR;
  D3D12_HEAP_PROPERTIES heap{};
  if (place == ASSAY_PLACE_DEVICE) {
    heap.Type = D3D12_HEAP_TYPE_DEFAULT;
    buffer.Flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
  } else {  // The memory of a readback heap, which itself could not be a copy's source.
    heap.Type = D3D12_HEAP_TYPE_CUSTOM;
    heap.CPUPageProperty = D3D12_CPU_PAGE_PROPERTY_WRITE_BACK;
    heap.MemoryPoolPreference = D3D12_MEMORY_POOL_L0;
  }
  Owner<ID3D12Resource> made;
  queue.check(queue.device().CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &buffer,
                                                     D3D12_RESOURCE_STATE_COMMON, nullptr,
                                                     ASSAY_D3D12_INTO(made)),
              "allocating " + bytes_text(bytes));
  return made;
}

}  // namespace

Allocation::Allocation(Queue& queue, uint64_t bytes, uint32_t place)
    : queue_(queue), serial_(queue.next_serial()), place_(place) {
  if (place != ASSAY_PLACE_DEVICE && place != ASSAY_PLACE_PINNED && place != ASSAY_PLACE_PAGEABLE)
    throw Unsupported("d3d12 reaches only the device's own memory and the host's");
  if (bytes > queue.limits().buffer_bytes) {
    throw Unsupported(fmt::format(
        "a buffer of {} bytes is needed, and the device binds at most {} (max_buffer_bytes)", bytes,
        queue.limits().buffer_bytes));
  }
  bytes_ = round_up(std::max<uint64_t>(bytes, 1), alignment_bytes);
  if (place == ASSAY_PLACE_PAGEABLE) {
    pageable_.resize(bytes_);
    host_address_ = pageable_.data();
    return;
  }
  resource_ = create_buffer(queue, bytes_, place);
  if (place == ASSAY_PLACE_DEVICE) return;
  void* mapped = nullptr;
  queue.check(resource_->Map(0, nullptr, &mapped), "mapping " + bytes_text(bytes));
  host_address_ = static_cast<std::byte*>(mapped);
}

void Allocation::check_range(uint64_t offset_bytes, uint64_t length_bytes) const {
  if (offset_bytes > bytes_ || length_bytes > bytes_ - offset_bytes) {
    throw Invalid(fmt::format("{} bytes at offset {} pass the end of a buffer of {}", length_bytes,
                              offset_bytes, bytes_));
  }
}

/// After each submission a buffer is in the common state, which its first use leaves by itself.
void Allocation::use_as(D3D12_RESOURCE_STATES state) {
  const auto change_to = [&](D3D12_RESOURCE_STATES next) {
    D3D12_RESOURCE_BARRIER barrier{};
    barrier.Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION;
    barrier.Transition = {resource_.get(), D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, state_, next};
    queue_.commands().ResourceBarrier(1, &barrier);
    state_ = next;
  };
  if (state_submission_ == queue_.submission()) {
    // Only a change of state keeps two copies into one buffer from overlapping.
    if (state_ == state && state == D3D12_RESOURCE_STATE_COPY_DEST)
      change_to(D3D12_RESOURCE_STATE_COPY_SOURCE);
    if (state_ != state) change_to(state);
  }
  state_ = state;
  state_submission_ = queue_.submission();
}

Allocation& Transfers::staging() {
  if (!staging_) staging_ = std::make_unique<Allocation>(queue_, staging_bytes, ASSAY_PLACE_PINNED);
  return *staging_;
}

void Transfers::write(Allocation& to, uint64_t offset_bytes, std::span<const std::byte> from) {
  to.check_range(offset_bytes, from.size());
  queue_.finish();
  if (to.host_address() != nullptr) {
    std::ranges::copy(from, to.host_address() + offset_bytes);
    return;
  }
  for (uint64_t done = 0; done < from.size(); done += staging_bytes) {
    const uint64_t bytes = std::min(staging_bytes, from.size() - done);
    std::copy_n(&from[done], bytes, staging().host_address());
    copy(to, offset_bytes + done, staging(), 0, bytes);
    queue_.finish();
  }
}

void Transfers::read(Allocation& from, uint64_t offset_bytes, std::span<std::byte> to) {
  from.check_range(offset_bytes, to.size());
  queue_.finish();
  if (from.host_address() != nullptr) {
    std::copy_n(from.host_address() + offset_bytes, to.size(), to.begin());
    return;
  }
  for (uint64_t done = 0; done < to.size(); done += staging_bytes) {
    const uint64_t bytes = std::min(staging_bytes, to.size() - done);
    copy(staging(), 0, from, offset_bytes + done, bytes);
    queue_.finish();
    std::copy_n(staging().host_address(), bytes, &to[done]);
  }
}

void Transfers::copy(Allocation& to, uint64_t to_offset_bytes, Allocation& from,
                     uint64_t from_offset_bytes, uint64_t bytes) {
  to.check_range(to_offset_bytes, bytes);
  from.check_range(from_offset_bytes, bytes);
  if (&to == &from) throw Unsupported("Direct3D cannot copy within one buffer");
  if (from.resource() == nullptr)
    return write(to, to_offset_bytes, {from.host_address() + from_offset_bytes, bytes});
  if (to.resource() == nullptr)
    return read(from, from_offset_bytes, {to.host_address() + to_offset_bytes, bytes});
  if (bytes == 0) return;
  ID3D12GraphicsCommandList& commands = queue_.commands();
  from.use_as(D3D12_RESOURCE_STATE_COPY_SOURCE);
  to.use_as(D3D12_RESOURCE_STATE_COPY_DEST);
  commands.CopyBufferRegion(to.resource(), to_offset_bytes, from.resource(), from_offset_bytes,
                            bytes);
}

}  // namespace assay::d3d12::ASSAY_D3D12_NAMESPACE
