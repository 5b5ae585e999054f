// Random inputs from a counter: any element can be made alone, so no second copy is ever held.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <assay/floating.hpp>
#include <assay/workload.h>

namespace assay {

namespace detail {

#if defined(__x86_64__) && !defined(__AVX2__)
/// Without FMA, so that every processor makes the same numbers.
template <class Loop>
[[gnu::target("avx2"), gnu::flatten]] void with_avx2(Loop loop) {
  loop();
}

/// x86's baseline has no instruction that multiplies a vector of words.
template <class Loop>
void with_wide_vectors(Loop loop) {
  __builtin_cpu_supports("avx2") ? with_avx2(loop) : loop();
}
#else
template <class Loop>
void with_wide_vectors(Loop loop) {
  loop();
}
#endif

}  // namespace detail

/// One sequence of random words for each seed and purpose, such as a tensor's index.
class Random {
 public:
  Random(uint64_t seed, uint64_t purpose) : key_(stir(stir(seed) + purpose)) {}

  uint32_t operator[](uint64_t index) const {
    return word(stir(key_ + (index >> 32U)), static_cast<uint32_t>(index));
  }

  /// Sets `to[i]` to `make(word)` for the words from `first` on. Keep `make` free of branches and
  /// tables, so that the loop vectorises.
  template <class Element, class Make>
  void generate(uint64_t first, uint64_t count, Element* to, Make make) const {
    while (count > 0) {  // Indices that share their upper half share a key, and count in 32 bits.
      const uint64_t key = stir(key_ + (first >> 32U));
      const auto index = static_cast<uint32_t>(first);
      const uint64_t length = std::min(count, (uint64_t{1} << 32U) - index);
      detail::with_wide_vectors([=]() {
        uint32_t next = index;
        for (uint64_t i = 0; i < length; ++i) to[i] = make(word(key, next++));
      });
      first += length;
      count -= length;
      to += length;
    }
  }

  /// A choice among `count` things, for each index. It is unrelated to the words.
  uint64_t choose(uint64_t index, uint64_t count) const { return stir(~key_ - index) % count; }

 private:
  /// Wellons's "lowbias32" mixer, with half of the key added before each round.
  static uint32_t word(uint64_t key, uint32_t index) {
    uint32_t bits = index + static_cast<uint32_t>(key);
    bits = (bits ^ bits >> 16U) * 0x7feb352dU + static_cast<uint32_t>(key >> 32U);
    bits = (bits ^ bits >> 15U) * 0x846ca68bU;
    return bits ^ bits >> 16U;
  }

  /// SplitMix64's step.
  static uint64_t stir(uint64_t word) {
    word += 0x9e3779b97f4a7c15U;
    word = (word ^ word >> 30U) * 0xbf58476d1ce4e5b9U;
    word = (word ^ word >> 27U) * 0x94d049bb133111ebU;
    return word ^ word >> 31U;
  }

  uint64_t key_;
};

/// Uniform between `centre - radius` and `centre + radius`, using every bit of the type.
struct Uniform {
  double radius = 1;
  double centre = 0;

  template <class Real>
  Real operator()(uint32_t word, Real /*type*/) const {
    constexpr double prime = 2147483659;  // Just past 2^31: the quotient fills a double's digits.
    return static_cast<Real>(static_cast<int32_t>(word)) * static_cast<Real>(radius / prime) +
           static_cast<Real>(centre);
  }
};

/// Whole numbers, whose sums and products are exact in any order.
struct Integers {
  uint32_t largest = 1;  ///< Magnitudes are from 1 to this power of two, at most 128.
  int sign = 0;          ///< 1 or -1 for that sign alone; 0 for both.
  double density = 1;    ///< The share that is not zero.

  template <class Real>
  Real operator()(uint32_t word, Real /*type*/) const {
    const auto magnitude = static_cast<int32_t>((word >> 1U & (largest - 1)) + 1);
    const int32_t negate = -static_cast<int32_t>((word & (sign == 0 ? 1U : 0U)) | (sign < 0));
    const int32_t keep = -static_cast<int32_t>(static_cast<int32_t>(word >> 8U) <
                                               static_cast<int32_t>(density * 0x1p24));
    return static_cast<Real>(((magnitude ^ negate) - negate) & keep);
  }
};

/// Fills a run of a floating-point input with Uniform, Integers or a shape like them.
template <class Shape = Uniform>
void fill_random(const assay_elements& into, assay_dtype dtype, uint64_t seed, Shape shape = {}) {
  with_float_type(dtype, [&]<class Stored>(Stored) {
    using Real = std::conditional_t<std::is_same_v<Stored, double>, double, float>;
    Random(seed, into.tensor)
        .generate(into.first, into.count, static_cast<Stored*>(into.data),
                  [shape](uint32_t word) { return Stored(shape(word, Real{})); });
  });
}

#if defined(ASSAY_LINKS_SDK_LIBRARY)
extern template void fill_random(const assay_elements&, assay_dtype, uint64_t, Uniform);
extern template void fill_random(const assay_elements&, assay_dtype, uint64_t, Integers);
#endif

/// Sets the tensor's element `index`, if the run holds it.
ASSAY_OUT_OF_LINE void plant(const assay_elements& into, assay_dtype dtype, uint64_t index,
                             double value) {
  if (index - into.first >= into.count) return;
  encode(dtype, {&value, 1},
         static_cast<char*>(into.data) + (index - into.first) * dtype_bytes(dtype));
}

}  // namespace assay
