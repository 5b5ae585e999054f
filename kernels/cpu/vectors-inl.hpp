// Several vectors at a time, in the order of lanes that is cheapest for their type. Two vectors of
// bf16 are the even and the odd elements, which a shift and a mask part with no shuffle. The other
// types keep their order.
#if defined(ASSAY_KERNELS_CPU_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_VECTORS_INL
#undef ASSAY_KERNELS_CPU_VECTORS_INL
#else
#define ASSAY_KERNELS_CPU_VECTORS_INL
#endif

#include "kernels/cpu/stored-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

#define UNROLLED(i, count) _Pragma("GCC unroll 16") for (size_t i = 0; (i) < (count); ++(i))

/// Keeps g++ from loading a vector again for each use, and from reordering steps until they spill.
template <class V>
HWY_INLINE V in_register(V vector) {
#if HWY_ARCH_X86
  asm("" : "+v"(vector.raw));
#endif
  return vector;
}

template <class Stored>
inline constexpr bool is_deinterleaved = std::is_same_v<Stored, BFloat16>;

using FullHalves = hn::Repartition<uint16_t, Words>;

template <class Stored, size_t Count>
HWY_INLINE void load_vectors(const Stored* from, Vector<Stored> (&to)[Count]) {
#pragma GCC unroll 4
  for (size_t i = 0; i < Count; i += 2, from += 2 * lanes<Stored>) {
    if constexpr (is_deinterleaved<Stored>) {
      const auto both = in_register(hn::BitCast(Words(), hn::LoadU(FullHalves(), &from->bits)));
      to[i] = hn::BitCast(Tag<float>(), hn::ShiftLeft<16>(both));
      to[i + 1] = hn::BitCast(Tag<float>(), hn::And(both, hn::Set(Words(), 0xffff0000)));
    } else {
      to[i] = load(from);
      to[i + 1] = load(from + lanes<Stored>);
    }
  }
}

/// With `streaming`, `to` is aligned to two vectors. bf16 rounds to nearest, with ties away from
/// zero, which takes a quarter of the instructions of ties to even.
template <class Stored, size_t Count>
HWY_INLINE void store_vectors(const Vector<Stored> (&from)[Count], Stored* to, bool streaming) {
  if constexpr (is_deinterleaved<Stored>) {
    const auto half = hn::Set(Words(), 0x8000);
    hn::Vec<FullHalves> both[Count / 2];
    UNROLLED(i, Count / 2) {
      const auto even = hn::ShiftRight<16>(hn::Add(hn::BitCast(Words(), from[2 * i]), half));
      const auto odd = hn::Add(hn::BitCast(Words(), from[2 * i + 1]), half);
      both[i] = hn::OddEven(hn::BitCast(FullHalves(), odd), hn::BitCast(FullHalves(), even));
    }
    if (streaming) {
      UNROLLED(i, Count / 2) hn::Stream(both[i], FullHalves(), &to[2 * i * lanes<Stored>].bits);
    } else {
      UNROLLED(i, Count / 2) hn::StoreU(both[i], FullHalves(), &to[2 * i * lanes<Stored>].bits);
    }
  } else if (streaming) {
    UNROLLED(i, Count) stream(from[i], to + i * lanes<Stored>);
  } else {
    UNROLLED(i, Count) store(from[i], to + i * lanes<Stored>);
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
