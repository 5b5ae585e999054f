// Powers of two, in a third of the instructions of Highway's Exp, for exponents that need no
// checks.
#if defined(ASSAY_KERNELS_CPU_EXP2_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_EXP2_INL
#undef ASSAY_KERNELS_CPU_EXP2_INL
#else
#define ASSAY_KERNELS_CPU_EXP2_INL
#endif

#include <limits>
#include <numbers>

#include "kernels/cpu/stored-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

/// NaN in `x` stays. x86's Max gives its second operand then, but Arm's gives the number.
template <class V>
HWY_INLINE V at_least(V least, V x) {
  return HWY_ARCH_X86 ? hn::Max(least, x) : hn::IfThenElse(hn::Lt(x, least), least, x);
}

/// Taylor's series of 2^x, long enough that from -1/2 to 1/2 the rest is far below a rounding.
template <class Real>
inline constexpr auto exp2_series = [] {
  std::array<Real, sizeof(Real) == sizeof(double) ? 14 : 8> terms{};
  long double term = 1;
  for (size_t power = 0; power < terms.size(); ++power) {
    terms[power] = static_cast<Real>(term);
    term *= std::numbers::ln2_v<long double> / static_cast<long double>(power + 1);
  }
  return terms;
}();

/// Replaces each x, from -125 to 125, with 2^x. One vector's steps all wait for each other, so
/// several at once cost little more.
template <class Real, size_t Count>
HWY_INLINE void exp2_in_place(Vector<Real> (&x)[Count]) {
  const Tag<Real> tag;
  const hn::RebindToUnsigned<Tag<Real>> bits;
  constexpr int fraction_bits = std::numeric_limits<Real>::digits - 1;
  constexpr auto& series = exp2_series<Real>;
  // Adding this rounds to an integer, and leaves that in the lowest bits.
  const auto rounder = hn::Set(tag, Real(uint64_t{3} << (fraction_bits - 1)));

  Vector<Real> whole[Count];
  Vector<Real> sum[Count];
#pragma GCC unroll 4
  for (size_t i = 0; i < Count; ++i) {
    whole[i] = hn::Add(x[i], rounder);
    x[i] = hn::Sub(x[i], hn::Sub(whole[i], rounder));
    sum[i] = hn::Set(tag, series.back());
  }
#pragma GCC unroll 16
  for (size_t done = 1; done < series.size(); ++done) {
    const auto term = hn::Set(tag, series[series.size() - 1 - done]);
#pragma GCC unroll 4
    for (size_t i = 0; i < Count; ++i) sum[i] = hn::MulAdd(sum[i], x[i], term);
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < Count; ++i) {
    const auto exponent = hn::ShiftLeft<fraction_bits>(hn::BitCast(bits, whole[i]));
    x[i] = hn::BitCast(tag, hn::Add(hn::BitCast(bits, sum[i]), exponent));
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
