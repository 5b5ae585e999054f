// Exponentials for loops that are to keep up with memory, in as few instructions as their type
// allows.
#if defined(ASSAY_KERNELS_CPU_QUICK_EXP_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_QUICK_EXP_INL
#undef ASSAY_KERNELS_CPU_QUICK_EXP_INL
#else
#define ASSAY_KERNELS_CPU_QUICK_EXP_INL
#endif

#include "kernels/cpu/exp2-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

/// Minimax polynomials for 2^x from -1/2 to 1/2, the highest power first. They err by three
/// roundings of f32, or for bf16 by a fiftieth of that type's.
template <class Stored>
inline constexpr std::array exp2_terms{0.00132764725F, 0.00967554189F, 0.0555071309F,
                                       0.240221202F,   0.693146944F,   1.00000012F};
template <>
inline constexpr std::array exp2_terms<BFloat16>{0.05517167F, 0.24261115F, 0.69326097F,
                                                 0.99992806F};

/// 2^(factor x), which must be a normal number.
template <class Stored>
HWY_INLINE Vector<Stored> quick_exp2(Vector<Stored> factor, Vector<Stored> x) {
  if constexpr (std::is_same_v<Stored, double>) {
    Vector<double> one[] = {hn::Mul(factor, x)};
    exp2_in_place<double>(one);
    return one[0];
  } else {
    const Tag<float> tag;
    constexpr auto& terms = exp2_terms<Stored>;
    // Adding this rounds to an integer, and leaves its power's exponent in the lowest bits.
    const auto rounder = hn::Set(tag, 0x1.8p23F + 127);
    const auto whole = hn::MulAdd(factor, x, rounder);
    const auto rest = hn::MulSub(factor, x, hn::Sub(whole, rounder));
    auto sum = hn::Set(tag, terms[0]);
#pragma GCC unroll 8
    for (size_t term = 1; term < terms.size(); ++term)
      sum = hn::MulAdd(sum, rest, hn::Set(tag, terms[term]));
    return hn::Mul(sum, hn::BitCast(tag, hn::ShiftLeft<23>(hn::BitCast(Words(), whole))));
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
