#include "staging.hpp"

#include <algorithm>
#include <cstring>

namespace assay::gpu {

void StagingBuffer::write(std::byte* to, std::span<const std::byte> from) {
  for (uint64_t at = 0; at < from.size(); at += buffer_bytes) {
    const uint64_t bytes = std::min(buffer_bytes, from.size() - at);
    std::memcpy(memory_.get(), &from[at], bytes);
    copy_and_wait(to + at, memory_.get(), bytes);
  }
}

void StagingBuffer::read(const std::byte* from, std::span<std::byte> to) {
  for (uint64_t at = 0; at < to.size(); at += buffer_bytes) {
    const uint64_t bytes = std::min(buffer_bytes, to.size() - at);
    copy_and_wait(memory_.get(), from + at, bytes);
    std::memcpy(&to[at], memory_.get(), bytes);
  }
}

void StagingBuffer::copy_and_wait(void* to, const void* from, uint64_t bytes) const {
  driver().copy(to, from, bytes, stream_.get());
  driver().record(copied_.get(), stream_.get());
  driver().wait(copied_.get());
}

StagingBuffers::Loan StagingBuffers::borrow(const std::function<void()>& wait_for_device) {
  const std::lock_guard lock(mutex_);
  if (idle_.size() == buffers_.size()) wait_for_device();
  if (idle_.empty()) idle_.push_back(&buffers_.emplace_back());
  StagingBuffer* buffer = idle_.back();
  idle_.pop_back();
  return {buffer, [this](StagingBuffer* done) {
            const std::lock_guard returning(mutex_);
            idle_.push_back(done);
          }};
}

}  // namespace assay::gpu
