// swiglu: its two inputs are two streams through memory, and nothing is summed.
#if defined(ASSAY_KERNELS_CPU_ROWS_SWIGLU_INL) == \
    defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_ROWS_SWIGLU_INL
#undef ASSAY_KERNELS_CPU_ROWS_SWIGLU_INL
#else
#define ASSAY_KERNELS_CPU_ROWS_SWIGLU_INL
#endif

#include "kernels/cpu/quick_exp-inl.hpp"
#include "kernels/cpu/rows/chunks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

/// Sets each divisor to 1 + e^-gate. Past the limit the gate is shut or open to every digit.
/// A gate below it is raised to it, or a huge one would outgrow its divisor.
template <class Stored>
HWY_INLINE void find_divisors(Chunk<Stored>& gates, Chunk<Stored>& divisors) {
  using Real = Computed<Stored>;
  const Tag<Stored> tag;
  const auto one = hn::Set(tag, 1);
  if constexpr (std::is_same_v<Stored, BFloat16>) {
    UNROLLED(i, 4) divisors[i] = gates[i] = at_least(hn::Set(tag, -72), gates[i]);
    rough_exp2(-std::numbers::log2e_v<Real>, -104, divisors);
    UNROLLED(i, 4) divisors[i] = hn::MulAdd(divisors[i], hn::Set(tag, 0x1p104F), one);
  } else {
    UNROLLED(i, 4) gates[i] = at_least(hn::Set(tag, -80), gates[i]);
    UNROLLED(i, 4) divisors[i] = hn::Min(gates[i], hn::Set(tag, 80));
    quick_exp2<Real>(-std::numbers::log2e_v<Real>, divisors);
    UNROLLED(i, 4) divisors[i] = hn::Add(divisors[i], one);
  }
}

template <class Stored>
HWY_NOINLINE void swiglu_pass(size_t count, const Stored* gate, const Stored* up, Stored* y,
                              bool streaming) {
  for (size_t at = 0; at < count; at += chunk<Stored>) {
    prefetch_after<chunk<Stored>>(gate + at);
    prefetch_after<chunk<Stored>>(up + at);
    Chunk<Stored> gates;
    Chunk<Stored> divisors;
    Chunk<Stored> values;
    load_vectors(gate + at, gates);
    find_divisors<Stored>(gates, divisors);
    load_vectors(up + at, values);
    UNROLLED(i, 4) values[i] = hn::Div(hn::Mul(gates[i], values[i]), divisors[i]);
    store_vectors(values, y + at, streaming);
  }
}

/// Its rows mean nothing, so they go as one.
template <class Stored>
void swiglu(const RowOperands& operands, Range rows, std::byte* /*scratch*/) {
  const RowCut<Stored> cut(rows.count * operands.columns, false);
  const auto* gate = row_at<const Stored>(operands.x, operands, rows, 0, 0);
  const auto* up = row_at<const Stored>(operands.factor, operands, rows, 0, 0);
  auto* y = row_at<Stored>(operands.y, operands, rows, 0, 0);
  const size_t head = cut.head(y);
  swiglu_pass(cut.body(), gate + head, up + head, y + head, operands.streaming);
  typename RowCut<Stored>::Edges edges{};
  swiglu_pass(cut.padded_edge(), cut.gather(gate, head, edges[0]), cut.gather(up, head, edges[1]),
              edges[2].data(), false);
  cut.scatter(edges[2], head, y);
  hwy::FlushStream();
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
