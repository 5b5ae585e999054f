// Reads and writes through small rings of pinned memory, where the host fills one slot while the
// bus carries another. Pinning the caller's memory would take longer than copying it.
#pragma once

#include <algorithm>
#include <list>
#include <mutex>

#include <assay/tensor.hpp>

#include "driver.hpp"

namespace assay::gpu {

/// It has a stream of its own, which is idle when a call returns.
class StagingRing {
 public:
  StagingRing() {
    for (Owned& event : carried_) event = driver().create_event();
  }

  void write(std::byte* to, std::span<const std::byte> from) {
    const uint64_t pieces = ceil_div(from.size(), slot_bytes);
    for (uint64_t piece = 0; piece < pieces; ++piece) {
      const uint64_t at = piece * slot_bytes;
      const uint64_t bytes = std::min(slot_bytes, from.size() - at);
      if (piece >= slots) wait_for(piece);
      std::memcpy(slot(piece), &from[at], bytes);
      carry(piece, to + at, slot(piece), bytes);
    }
    if (pieces > 0) wait_for(pieces - 1);
  }

  void read(const std::byte* from, std::span<std::byte> to) {
    const uint64_t pieces = ceil_div(to.size(), slot_bytes);
    const auto bytes = [&](uint64_t piece) {
      return std::min(slot_bytes, to.size() - piece * slot_bytes);
    };
    for (uint64_t piece = 0, asked = 0; piece < pieces; ++piece) {
      for (; asked < std::min(pieces, piece + slots); ++asked) {
        carry(asked, slot(asked), from + asked * slot_bytes, bytes(asked));
      }
      wait_for(piece);
      std::memcpy(&to[piece * slot_bytes], slot(piece), bytes(piece));
    }
  }

 private:
  static constexpr uint64_t slots = 4;
  static constexpr uint64_t slot_bytes = 256 << 10;

  std::byte* slot(uint64_t piece) const {
    return static_cast<std::byte*>(memory_.get()) + piece % slots * slot_bytes;
  }
  void carry(uint64_t piece, void* to, const void* from, uint64_t bytes) const {
    driver().copy(to, from, bytes, stream_.get());
    driver().record(carried_[piece % slots].get(), stream_.get());
  }
  void wait_for(uint64_t piece) const { driver().wait(carried_[piece % slots].get()); }

  Owned stream_ = driver().create_stream();
  Owned memory_ = require_pinned(slots * slot_bytes);
  std::array<Owned, slots> carried_;
};

/// A ring for each thread that is copying. One core fills pinned memory at a fraction of the bus's
/// rate, so it takes several at once to keep the bus busy.
class StagingRings {
 public:
  using Loan = std::unique_ptr<StagingRing, std::function<void(StagingRing*)>>;

  /// Calls `wait_for_device` first, unless another thread's copy is under way: nothing is enqueued
  /// during one, and the wait would be for that copy.
  Loan borrow(const std::function<void()>& wait_for_device) {
    const std::lock_guard lock(mutex_);
    if (idle_.size() == rings_.size()) wait_for_device();
    if (idle_.empty()) idle_.push_back(&rings_.emplace_back());
    StagingRing* ring = idle_.back();
    idle_.pop_back();
    return {ring, [this](StagingRing* done) {
              const std::lock_guard returning(mutex_);
              idle_.push_back(done);
            }};
  }

 private:
  std::mutex mutex_;
  std::list<StagingRing> rings_;
  std::vector<StagingRing*> idle_;
};

}  // namespace assay::gpu
