// Random choices that a seed fixes, on every platform.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace assay::host {

/// A seed of its own for each use of another: SplitMix64.
constexpr uint64_t derive_seed(uint64_t seed, uint64_t use) {
  uint64_t bits = seed + (use + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31U;
}

class Chance {
 public:
  explicit Chance(uint64_t seed) : seed_(seed) {}

  uint64_t below(uint64_t limit) { return derive_seed(seed_, draws_++) % limit; }

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[below(left)]);
  }

 private:
  uint64_t seed_;
  uint64_t draws_ = 0;
};

}  // namespace assay::host
