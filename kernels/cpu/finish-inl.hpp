// What becomes of a row of sums while it is still in L1: a GEMM's epilogue, or a step of softmax.
#if defined(ASSAY_KERNELS_CPU_FINISH_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_FINISH_INL
#undef ASSAY_KERNELS_CPU_FINISH_INL
#else
#define ASSAY_KERNELS_CPU_FINISH_INL
#endif

#include <cmath>
#include <limits>

#include "kernels/cpu/activation-inl.hpp"
#include "kernels/cpu/exp2-inl.hpp"
#include "kernels/cpu/pack-inl.hpp"
#include "kernels/cpu/transform-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

inline constexpr size_t finish_chunk = 256;

/// One pass for each term that is there.
template <class Real>
void apply(const Epilogue& epilogue, size_t row, size_t column, size_t count, Real* sums) {
  using V = Vector<Real>;
  const Tag<Real> tag;
  HWY_ALIGN Real terms[finish_chunk];
  const auto add = [&](const Matrix& matrix, double weight) HWY_ATTR {
    read<Real>(matrix.from(row, column), 1, count, {terms, 0});
    const V times = hn::Set(tag, Real(weight));
    const auto add_term = [&](V sum, V term) HWY_ATTR { return hn::MulAdd(term, times, sum); };
    transform(count, false, sums, add_term, sums, terms);
  };

  auto scale = Real(epilogue.alpha);
  if (epilogue.factor && epilogue.factor.column_step == 0) {
    read<Real>(epilogue.factor.from(row, 0), 1, 1, {terms, 0});
    scale *= terms[0];
  } else if (epilogue.factor) {
    read<Real>(epilogue.factor.from(0, column), 1, count, {terms, 0});
    const auto times = [](V sum, V factor) HWY_ATTR { return hn::Mul(sum, factor); };
    transform(count, false, sums, times, sums, terms);
  }
  if (scale != 1) {
    const auto scaled = [&](V sum) HWY_ATTR { return hn::Mul(sum, hn::Set(tag, scale)); };
    transform(count, false, sums, scaled, sums);
  }
  if (epilogue.c) add(epilogue.c, epilogue.beta);
  if (epilogue.bias) add(epilogue.bias, 1);

  if (epilogue.activation == Activation::relu) {
    const auto rectify = [](V x) HWY_ATTR { return relu<Real>(x); };
    transform(count, false, sums, rectify, sums);
  } else if (epilogue.activation == Activation::gelu) {
    const auto gelu = [](V x) HWY_ATTR { return tanh_gelu<Real>(x); };
    transform(count, false, sums, gelu, sums);
  }
}

template <class Real>
void finish(const Epilogue& epilogue, size_t row, size_t column, size_t count, Real* sums) {
  for (size_t at = 0; at < count && !epilogue.only_stores(); at += finish_chunk) {
    apply(epilogue, row, column + at, std::min(finish_chunk, count - at), sums + at);
  }
  const Matrix to = epilogue.d.from(row, column);
  if (to.as<Real>() == sums) return;
  with_float_type(to.dtype,
                  [&]<class Stored>(Stored) HWY_ATTR { convert(sums, count, to.as<Stored>()); });
}

template <class Real>
Real soften(Real* scores, size_t count, Real scale, RunningSoftmax<Real>& softmax) {
  const Tag<Real> tag;
  constexpr size_t step = lanes<Real>;
  constexpr size_t together = 4;
  const size_t padded = hwy::RoundUpTo(count, together * step);
  std::fill(scores + count, scores + padded, -std::numeric_limits<Real>::infinity());

  auto even = hn::Set(tag, softmax.largest);
  auto odd = even;
  for (size_t at = 0; at < padded; at += 2 * step) {
    even = hn::Max(even, load(scores + at));
    odd = hn::Max(odd, load(scores + at + step));
  }
  const auto largest = hn::MaxOfLanes(tag, hn::Max(even, odd));

  // Lesser weights are lost in the total anyway, and subnormal ones would be slow.
  const auto least = hn::Set(tag, -90);
  const Real binary_scale = scale * std::numbers::log2e_v<Real>;
  auto total = hn::Zero(tag);
  for (Real* run = scores; run < scores + padded; run += together * step) {
    Vector<Real> weights[together];
    for (size_t i = 0; i < together; ++i) {
      const auto below = hn::Sub(load(run + i * step), largest);
      weights[i] = at_least(least, hn::Mul(below, hn::Set(tag, binary_scale)));
    }
    exp2_in_place<Real>(weights);
    for (size_t i = 0; i < together; ++i) store(weights[i], run + i * step);
    const auto all = hn::Add(hn::Add(weights[0], weights[1]), hn::Add(weights[2], weights[3]));
    total = hn::Add(total, all);
  }

  const Real top = hn::GetLane(largest);
  const Real shrink =
      top == softmax.largest ? 1 : std::exp2((softmax.largest - top) * binary_scale);
  softmax = {top, softmax.total * shrink + hn::GetLane(hn::SumOfLanes(tag, total))};
  return shrink;
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
