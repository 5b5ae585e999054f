#include "host/abi/device.hpp"

#include <assay/abilities/memory.h>

namespace assay::host {
namespace {

std::unique_lock<std::mutex> turn_to_copy(const Value& facts, std::mutex& copying) {
  if (Facts(facts).has_parallel_copies()) return {};
  return std::unique_lock(copying);
}

}  // namespace

void OpenDevice::Release::operator()(assay_buffer* buffer) const {
  device->backend_.release(device->handle_, buffer);
}

OpenDevice::OpenDevice(const assay_backend& backend, uint32_t index, Value facts)
    : backend_(backend), facts_(std::move(facts)) {
  Value options = Value::Map{};
  if (const auto threads = Facts(facts_).threads()) options.set("threads", *threads);
  call(backend_.open, backend_.data, index, ValueView(options).get(), &handle_);
}

OpenDevice::~OpenDevice() { backend_.close(handle_); }

OpenDevice::Buffer OpenDevice::allocate(uint64_t bytes, uint32_t place, uint32_t peer) const {
  assay_buffer* buffer = nullptr;
  call(backend_.allocate, handle_, bytes, place, peer, &buffer);
  return {buffer, Release{this}};
}

void OpenDevice::write(assay_buffer* buffer, uint64_t offset_bytes,
                       std::span<const std::byte> from) const {
  const auto lock = turn_to_copy(facts_, copying_);
  call(backend_.write, handle_, buffer, offset_bytes, from.data(), from.size());
}

void OpenDevice::read(assay_buffer* buffer, uint64_t offset_bytes, std::span<std::byte> to) const {
  const auto lock = turn_to_copy(facts_, copying_);
  call(backend_.read, handle_, buffer, offset_bytes, to.data(), to.size());
}

void OpenDevice::sync() const {
  if (has_queue()) call(backend_.sync, handle_);
}

std::optional<uint64_t> OpenDevice::free_bytes() const {
  const auto memory = ability_of<assay_memory>(backend_, ASSAY_MEMORY);
  if (!memory) return std::nullopt;
  uint64_t bytes = 0;
  call(memory->free_bytes, handle_, &bytes);
  return bytes;
}

}  // namespace assay::host
