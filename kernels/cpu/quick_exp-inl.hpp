// Exponentials for loops that are to keep up with memory, in as few instructions as their type
// allows.
#if defined(ASSAY_KERNELS_CPU_QUICK_EXP_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_QUICK_EXP_INL
#undef ASSAY_KERNELS_CPU_QUICK_EXP_INL
#else
#define ASSAY_KERNELS_CPU_QUICK_EXP_INL
#endif

#include "kernels/cpu/exp2-inl.hpp"
#include "kernels/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

/// The minimax polynomial for 2^x from -1/2 to 1/2, the highest power first. It errs by three
/// roundings of f32.
inline constexpr std::array exp2_terms{0.00132764725F, 0.00967554189F, 0.0555071309F,
                                       0.240221202F,   0.693146944F,   1.00000012F};

/// Replaces each x with 2^(times x), which must be a normal number. One vector's steps all wait for
/// each other, so the vectors take each step in turn.
template <class Real, size_t Count>
HWY_INLINE void quick_exp2(Real times, Vector<Real> (&x)[Count]) {
  const Tag<Real> tag;
  const auto factor = hn::Set(tag, times);
  if constexpr (std::is_same_v<Real, double>) {
    UNROLLED(i, Count) x[i] = hn::Mul(factor, x[i]);
    exp2_in_place<double>(x);
  } else {
    // Adding this rounds to an integer, and leaves its power's exponent in the lowest bits.
    const auto rounder = hn::Set(tag, 0x1.8p23F + 127);
    Vector<float> whole[Count];
    Vector<float> sum[Count];
    UNROLLED(i, Count) whole[i] = in_register(hn::MulAdd(factor, x[i], rounder));
    UNROLLED(i, Count) x[i] = in_register(hn::MulSub(factor, x[i], hn::Sub(whole[i], rounder)));
    UNROLLED(i, Count) sum[i] = hn::Set(tag, exp2_terms[0]);
    UNROLLED(term, exp2_terms.size() - 1) UNROLLED(i, Count) {
      sum[i] = in_register(hn::MulAdd(sum[i], x[i], hn::Set(tag, exp2_terms[term + 1])));
    }
    UNROLLED(i, Count) {
      x[i] = hn::Mul(sum[i], hn::BitCast(tag, hn::ShiftLeft<23>(hn::BitCast(Words(), whole[i]))));
    }
  }
}

/// Replaces each x with 2^(times x + plus), which must be at most 1, or with 2^-126 if that is
/// more. It errs by 0.18%, which is less than half of what rounding to bf16 may. NaN becomes a
/// number below -2^64, or stays NaN.
///
/// One multiply-add leaves the biased exponent in the mantissa of a float from 2 to 4, with its
/// fraction f in the low 16 bits. A parabola in 16-bit integers turns f into 2^f - 1, and a shift
/// moves both into place.
template <size_t Count>
HWY_INLINE void rough_exp2(float times, float plus, Vector<float> (&x)[Count]) {
  const Tag<float> tag;
  const auto halves = [](auto vector) HWY_ATTR { return hn::BitCast(FullHalves(), vector); };
  constexpr float centred = 0.002486F;  // The parabola starts from 1, and so is never too high.
  const auto start = hn::Set(tag, 2 + (127 + centred + plus) / 64);
  UNROLLED(i, Count) x[i] = in_register(hn::MulAdd(x[i], hn::Set(tag, times / 64), start));
  UNROLLED(i, Count) x[i] = in_register(at_least(hn::Set(tag, 2 + 1.F / 64), x[i]));
  hn::Vec<FullHalves> slopes[Count];
  UNROLLED(i, Count) {
    const auto bend = hn::MulHigh(halves(x[i]), halves(hn::Set(Words(), 22060)));
    slopes[i] = in_register(hn::Sub(halves(hn::Set(Words(), 22511)), bend));
  }
  UNROLLED(i, Count) {
    const auto fields = hn::Sub(halves(x[i]), hn::MulHigh(halves(x[i]), slopes[i]));
    x[i] = hn::BitCast(tag, hn::ShiftLeft<7>(hn::BitCast(Words(), fields)));
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
