// Activation functions on vectors.
#if defined(ASSAY_KERNELS_CPU_ACTIVATION_INL) == \
    defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_ACTIVATION_INL
#undef ASSAY_KERNELS_CPU_ACTIVATION_INL
#else
#define ASSAY_KERNELS_CPU_ACTIVATION_INL
#endif

#include <numbers>

#include "kernels/cpu/exp2-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

/// NaN stays NaN, which Max does not promise.
template <class Real>
HWY_INLINE Vector<Real> relu(Vector<Real> x) {
  return hn::IfThenZeroElse(hn::Lt(x, hn::Zero(Tag<Real>())), x);
}

/// x / (1 + 2^power). Past the limit the gate is shut or open to every digit.
template <class Real>
HWY_INLINE Vector<Real> gated(Vector<Real> x, Vector<Real> power) {
  const Tag<Real> tag;
  const auto limit = hn::Set(tag, 120);
  Vector<Real> odds[] = {hn::Clamp(power, hn::Neg(limit), limit)};
  exp2_in_place<Real>(odds);
  return hn::IfThenZeroElse(hn::Gt(power, limit), hn::Div(x, hn::Add(hn::Set(tag, 1), odds[0])));
}

template <class Real>
HWY_INLINE Vector<Real> silu(Vector<Real> x) {
  return gated<Real>(x, hn::Mul(x, hn::Set(Tag<Real>(), -std::numbers::log2e_v<Real>)));
}

/// (1 + tanh(u)) / 2 is 1 / (1 + exp(-2u)), which does not cancel where x is negative.
template <class Real>
HWY_INLINE Vector<Real> tanh_gelu(Vector<Real> x) {
  const Tag<Real> tag;
  constexpr double linear = -2 * 0.7978845608028654 * std::numbers::log2e;
  const auto slope =
      hn::MulAdd(hn::Mul(x, x), hn::Set(tag, Real(linear * 0.044715)), hn::Set(tag, Real(linear)));
  return gated<Real>(x, hn::Mul(x, slope));
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
