// Powers of two for loops that are to keep up with memory. What limits those is the length of the
// chain of dependent steps, so the polynomial is a minimax one, summed by Estrin's scheme.
#if defined(ASSAY_KERNELS_CPU_QUICK_EXP2_INL) == \
    defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_QUICK_EXP2_INL
#undef ASSAY_KERNELS_CPU_QUICK_EXP2_INL
#else
#define ASSAY_KERNELS_CPU_QUICK_EXP2_INL
#endif

#include "kernels/cpu/exp2-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

/// 2^x, for an x whose power is a normal number. It errs by a few roundings of f32, or for bf16 by
/// a fiftieth of that type's.
template <class Stored>
HWY_INLINE Vector<Stored> quick_exp2(Vector<Stored> x) {
  if constexpr (std::is_same_v<Stored, double>) {
    Vector<double> one[] = {x};
    exp2_in_place<double>(one);
    return one[0];
  } else {
    const Tag<float> tag;
    const auto rest = hn::Sub(x, hn::Round(x));
    const auto square = hn::Mul(rest, rest);
    const auto line = [&](float constant, float slope) HWY_ATTR {
      return hn::MulAdd(rest, hn::Set(tag, slope), hn::Set(tag, constant));
    };
    Vector<float> sum;
    if constexpr (std::is_same_v<Stored, BFloat16>) {
      sum = hn::MulAdd(line(0.24261115F, 0.05517167F), square, line(0.99992806F, 0.69326097F));
    } else {
      sum = hn::MulAdd(line(0.00967554189F, 0.00132764725F), square,
                       line(0.240221202F, 0.0555071309F));
      sum = hn::MulAdd(sum, square, line(1.00000012F, 0.693146944F));
    }
    // Adding this rounds to an integer, and leaves that in the lowest bits.
    const auto whole = hn::BitCast(Words(), hn::Add(x, hn::Set(tag, 0x1.8p23F)));
    return hn::BitCast(tag, hn::Add(hn::BitCast(Words(), sum), hn::ShiftLeft<23>(whole)));
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
