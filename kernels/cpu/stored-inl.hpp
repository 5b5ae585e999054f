// Vectors of f32 or f64, loaded from and stored as any of the four floating types.
// Highway's own conversions to 16 bits truncate, except where the hardware has them.
#if defined(ASSAY_KERNELS_CPU_STORED_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_STORED_INL
#undef ASSAY_KERNELS_CPU_STORED_INL
#else
#define ASSAY_KERNELS_CPU_STORED_INL
#endif

#include <algorithm>
#include <array>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "kernels/cpu/floating.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Stored>
using Tag = hn::ScalableTag<Computed<Stored>>;
template <class Stored>
using Vector = hn::Vec<Tag<Stored>>;
template <class Stored>
inline constexpr size_t lanes = hn::MaxLanes(Tag<Stored>());

using Words = hn::Rebind<uint32_t, Tag<float>>;
using Halves = hn::Rebind<uint16_t, Tag<float>>;

HWY_INLINE Vector<float> load(const float* from) { return hn::LoadU(Tag<float>(), from); }
HWY_INLINE Vector<double> load(const double* from) { return hn::LoadU(Tag<double>(), from); }

HWY_INLINE Vector<float> load(const BFloat16* from) {
  const auto words = hn::PromoteTo(Words(), hn::LoadU(Halves(), &from->bits));
  return hn::BitCast(Tag<float>(), hn::ShiftLeft<16>(words));
}

HWY_INLINE Vector<float> load(const int8_t* from) {
  const auto bytes = hn::LoadU(hn::Rebind<int8_t, Tag<float>>(), from);
  return hn::ConvertTo(Tag<float>(), hn::PromoteTo(hn::RebindToSigned<Words>(), bytes));
}

HWY_INLINE hn::Vec<Halves> rounded(BFloat16 /*type*/, Vector<float> values) {
  const Words words;
  const auto bits = hn::BitCast(words, values);
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(words, 1));
  const auto nearest = hn::Add(hn::Add(bits, odd), hn::Set(words, 0x7fff));
  const auto kept =
      hn::IfThenElse(hn::RebindMask(words, hn::IsNaN(values)), hn::Set(words, 0x7fc00000), nearest);
  return hn::DemoteTo(Halves(), hn::BitCast(hn::RebindToSigned<Words>(), hn::ShiftRight<16>(kept)));
}

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64

using NativeHalves = hn::Rebind<hwy::float16_t, Tag<float>>;

HWY_INLINE Vector<float> load(const Float16* from) {
  return hn::PromoteTo(Tag<float>(), hn::BitCast(NativeHalves(), hn::LoadU(Halves(), &from->bits)));
}

HWY_INLINE hn::Vec<Halves> rounded(Float16 /*type*/, Vector<float> values) {
  return hn::BitCast(Halves(), hn::DemoteTo(NativeHalves(), values));
}

#else

inline Vector<float> load(const Float16* from) {
  std::array<float, lanes<float>> wide{};
  std::copy_n(from, wide.size(), wide.begin());
  return load(wide.data());
}

inline hn::Vec<Halves> rounded(Float16 /*type*/, Vector<float> values) {
  std::array<float, lanes<float>> wide{};
  std::array<uint16_t, lanes<float>> narrow{};
  hn::StoreU(values, Tag<float>(), wide.data());
  for (size_t lane = 0; lane < wide.size(); ++lane) narrow[lane] = Float16(wide[lane]).bits;
  return hn::LoadU(Halves(), narrow.data());
}

#endif

template <class Stored>
HWY_INLINE void store(Vector<Stored> values, Stored* to) {
  if constexpr (std::is_floating_point_v<Stored>) {
    hn::StoreU(values, Tag<Stored>(), to);
  } else {
    hn::StoreU(rounded(Stored(), values), Halves(), &to->bits);
  }
}

/// Stores past the caches, which saves reading the line first. `to` is aligned to what is stored.
/// Call hwy::FlushStream after the last.
template <class Stored>
HWY_INLINE void stream(Vector<Stored> values, Stored* to) {
  if constexpr (std::is_floating_point_v<Stored>) {
    hn::Stream(values, Tag<Stored>(), to);
  } else if constexpr (lanes<Stored> * sizeof(Stored) >= 16) {  // There is no shorter one.
    hn::Stream(rounded(Stored(), values), Halves(), &to->bits);
  } else {
    store(values, to);
  }
}

/// Fewer elements than a vector holds, and zeros after them.
template <class Stored>
HWY_INLINE Vector<Stored> load_first(size_t count, const Stored* from) {
  std::array<Stored, lanes<Stored>> padded{};
  std::copy_n(from, count, padded.begin());
  return load(padded.data());
}

template <class Stored>
HWY_INLINE void store_first(size_t count, Vector<Stored> values, Stored* to) {
  std::array<Stored, lanes<Stored>> padded{};
  store(values, padded.data());
  std::copy_n(padded.begin(), count, to);
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
