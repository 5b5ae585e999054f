// Choosing and reading a sample of an output that is too dear to check whole.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <assay/random.hpp>
#include <assay/workload.hpp>

namespace assay {

/// Places along one axis, in rising order: both ends, one at random from each band of `band`, and
/// those in `required`. Crossing two axes' places touches every tile of that size.
class AxisSample {
 public:
  /// Every place.
  explicit AxisSample(uint64_t extent) : extent_(extent) {}

  ASSAY_OUT_OF_LINE AxisSample(uint64_t extent, uint64_t band, const Random& random,
                               std::vector<uint64_t> required = {})
      : extent_(extent) {
    if (band == 1) return;
    places_ = std::move(required);
    places_.insert(places_.end(), {0, extent - 1});
    for (uint64_t first = 0; first < extent; first += band) {
      places_.push_back(first + random.choose(first, std::min(band, extent - first)));
    }
    std::sort(places_.begin(), places_.end());
    places_.erase(std::unique(places_.begin(), places_.end()), places_.end());
  }

  uint64_t size() const { return places_.empty() ? extent_ : places_.size(); }
  uint64_t operator[](uint64_t i) const { return places_.empty() ? i : places_[i]; }

  /// The places of the group with this index, when they are taken `length` at a time.
  std::vector<uint64_t> group(uint64_t index, uint64_t length) const {
    std::vector<uint64_t> places(std::min(length, size() - index * length));
    for (uint64_t i = 0; i < places.size(); ++i) places[i] = (*this)[index * length + i];
    return places;
  }

 private:
  uint64_t extent_;
  std::vector<uint64_t> places_;  // Empty for all of them.
};

/// The narrowest band for which `products(band)`, the multiplications that a sample takes, cost
/// milliseconds; but no wider than a small tile.
template <class Cost>
uint64_t affordable_band(const Cost& products) {
  uint64_t band = 1;
  while (band < 64 && products(band) > uint64_t{1} << 24U) band *= 2;
  return band;
}

/// `band`, or a narrower one where two crossed axes would otherwise give fewer than 64 samples.
inline uint64_t band_along(uint64_t extent, uint64_t other_extent, uint64_t band) {
  const uint64_t fewest = ceil_div(64, std::min<uint64_t>(other_extent, 8));
  return std::clamp<uint64_t>(extent / fewest, 1, band);
}

/// Reads the elements `base + offsets[i]` of a tensor, for offsets that rise. Neighbours share a
/// read where that is cheaper: an input's gaps must be generated, but an output's reads may each be
/// a trip to a device.
ASSAY_OUT_OF_LINE void gather(const Evidence& evidence, size_t tensor, uint64_t base,
                              std::span<const uint64_t> offsets, double* to) {
  const assay_dtype dtype = evidence.tensor(tensor).dtype;
  const bool input = evidence.tensor(tensor).role == ASSAY_ROLE_IN;
  const uint64_t widest_gap = input ? 48 : 4096;
  constexpr uint64_t longest_run = 16384;
  with_type(dtype, [&]<class Stored>(Stored) {
    thread_local std::vector<Stored> run;
    for (size_t begin = 0, end = 1; begin < offsets.size(); begin = end++) {
      const uint64_t first = offsets[begin];
      while (end < offsets.size() && offsets[end] - offsets[end - 1] <= widest_gap &&
             offsets[end] - first < longest_run) {
        ++end;
      }
      const uint64_t count = offsets[end - 1] - first + 1;
      if (run.size() < count) run.resize(count);
      if (input) {
        evidence.raw_input(tensor, base + first, count, run.data());
      } else {
        evidence.raw_output(tensor, base + first, count, run.data());
      }
      for (size_t i = begin; i < end; ++i) to[i] = static_cast<double>(run[offsets[i] - first]);
    }
  });
}

}  // namespace assay
