// A random order of many things, of which any one place can be worked out alone.
#pragma once

#include <bit>
#include <cstdint>

#include <assay/random.hpp>

namespace assay::attention {

/// It moves every index, if there are two or more: they form one cycle.
class Shuffle {
 public:
  /// `count` is below 2^32.
  Shuffle(uint64_t count, Random random)
      : count_(count), half_bits_((std::bit_width(count) + 1) / 2), random_(random) {}

  uint64_t operator()(uint64_t index) const { return step(index, 1); }
  uint64_t inverse(uint64_t index) const { return step(index, count_ - 1); }

 private:
  uint64_t step(uint64_t index, uint64_t places) const {
    return scramble((scramble(index, true) + places) % count_, false);
  }

  /// A Feistel network, applied again until its result is an index.
  uint64_t scramble(uint64_t index, bool backwards) const {
    constexpr uint64_t rounds = 4;
    const uint64_t mask = (uint64_t{1} << half_bits_) - 1;
    do {
      for (uint64_t each = 0; each < rounds; ++each) {
        const uint64_t round = backwards ? rounds - 1 - each : each;
        const uint64_t shift = round % 2 * half_bits_;
        const uint64_t kept = index >> (half_bits_ - shift) & mask;
        index ^= (random_[kept * rounds + round] & mask) << shift;
      }
    } while (index >= count_);
    return index;
  }

  uint64_t count_;
  uint64_t half_bits_;
  Random random_;
};

}  // namespace assay::attention
