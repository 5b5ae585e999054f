// softmax: each step finds the largest of one row, takes the powers of the row before it, and
// scales those of the row before that. Arithmetic binds it before one stream through memory does.
#if defined(ASSAY_KERNELS_CPU_ROWS_SOFTMAX_INL) == \
    defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_ROWS_SOFTMAX_INL
#undef ASSAY_KERNELS_CPU_ROWS_SOFTMAX_INL
#else
#define ASSAY_KERNELS_CPU_ROWS_SOFTMAX_INL
#endif

#include <cmath>

#include "kernels/cpu/quick_exp-inl.hpp"
#include "kernels/cpu/rows/chunks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

template <class Real>
struct SoftmaxStatistics {
  Real largest;
  Real sum;
};

/// The largest of the chunks that it is shown.
template <class Stored>
class Largest {
 public:
  HWY_INLINE Largest()
      : most_(hn::Set(Tag<Stored>(), std::numeric_limits<Computed<Stored>>::lowest())) {}

  HWY_INLINE void add(const Stored* from) {
    Chunk<Stored> values;
    load_vectors(from, values);
    most_ = hn::Max(most_, hn::Max(hn::Max(values[0], values[1]), hn::Max(values[2], values[3])));
  }
  HWY_INLINE Computed<Stored> value() const {
    return hn::GetLane(hn::MaxOfLanes(Tag<Stored>(), most_));
  }

 private:
  Vector<Stored> most_;
};

/// Compares bits, twice as many at a time. The largest number is the greatest as a signed integer,
/// unless all are negative. Then it is the least.
template <>
class Largest<BFloat16> {
 public:
  HWY_INLINE Largest() : most_(hn::Set(Signed(), minus_infinity)), least_(most_) {}

  HWY_INLINE void add(const BFloat16* from) {
    UNROLLED(i, 2) {
      const auto bits = in_register(
          hn::BitCast(Signed(), hn::LoadU(FullHalves(), &from[2 * i * lanes<float>].bits)));
      most_ = hn::Max(most_, bits);
      least_ = hn::Min(least_, bits);
    }
  }
  HWY_INLINE float value() const {
    const auto bits = hn::IfNegativeThenElse(most_, least_, most_);
    std::array<BFloat16, 2 * lanes<float>> each;
    hn::StoreU(hn::BitCast(FullHalves(), bits), FullHalves(), &each[0].bits);
    Vector<float> values[2];
    load_vectors(each.data(), values);
    return hn::GetLane(hn::MaxOfLanes(Tag<float>(), hn::Max(values[0], values[1])));
  }

 private:
  using Signed = hn::RebindToSigned<FullHalves>;
  static constexpr int16_t minus_infinity = -128;

  hn::Vec<Signed> most_;
  hn::Vec<Signed> least_;
};

/// Replaces each value with e^(value - largest), or with a tiny normal number if that is more.
template <class Stored>
HWY_INLINE void exponentiate(Chunk<Stored>& values, Vector<Stored> largest) {
  using Real = Computed<Stored>;
  const Tag<Stored> tag;
  UNROLLED(i, 4) values[i] = hn::Sub(values[i], largest);
  if constexpr (std::is_same_v<Stored, BFloat16>) {
    rough_exp2(std::numbers::log2e_v<Real>, 0, values);
  } else {
    UNROLLED(i, 4) values[i] = at_least(hn::Set(tag, sizeof(Real) == 8 ? -706 : -85), values[i]);
    quick_exp2<Real>(std::numbers::log2e_v<Real>, values);
  }
}

/// Finds the largest of `next`. Writes `y` from `powers`, by the sum that is `known`. Replaces the
/// powers with those of `x`, by the largest that is `known`, and sums them. Each row may be null.
/// The three take turns on short pieces, as one loop for all would run out of registers.
template <class Stored, class Real = Computed<Stored>>
HWY_NOINLINE SoftmaxStatistics<Real> softmax_pass(size_t count, const Stored* next, const Stored* x,
                                                  Real* powers, SoftmaxStatistics<Real> known,
                                                  Stored* y, bool streaming) {
  constexpr size_t piece = 1024 / sizeof(Stored);
  const Tag<Stored> tag;
  // rough_exp2 makes a large negative number of NaN.
  const auto scale = hn::Set(tag, known.sum > 0 ? 1 / known.sum : Real(NAN));
  Largest<Stored> largest;
  auto sum = hn::Zero(tag);
  for (size_t first = 0; first < count; first += piece) {
    const size_t end = std::min(first + piece, count);
    Chunk<Stored> values;
    for (size_t at = first; y != nullptr && at < end; at += chunk<Stored>) {
      UNROLLED(i, 4) values[i] = hn::Mul(load(powers + at + i * lanes<Stored>), scale);
      store_vectors(values, y + at, streaming);
    }
    for (size_t at = first; next != nullptr && at < end; at += chunk<Stored>)
      largest.add(next + at);
    for (size_t at = first; x != nullptr && at < end; at += chunk<Stored>) {
      prefetch_after<chunk<Stored>>((next != nullptr ? next : x) + at);
      load_vectors(x + at, values);
      exponentiate<Stored>(values, hn::Set(tag, known.largest));
      UNROLLED(i, 4) store(values[i], powers + at + i * lanes<Stored>);
      sum = hn::Add(sum, hn::Add(hn::Add(values[0], values[1]), hn::Add(values[2], values[3])));
    }
  }
  return {largest.value(), hn::GetLane(hn::SumOfLanes(tag, sum))};
}

template <class Stored>
void softmax(const RowOperands& operands, Range rows, std::byte* scratch) {
  using Real = Computed<Stored>;
  const RowCut<Stored> cut(operands);
  Real* powers = reinterpret_cast<Real*>(scratch);
  typename RowCut<Stored>::Edges edges;
  for (auto& edge : edges) edge.fill(Stored(-std::numeric_limits<Real>::infinity()));
  SoftmaxStatistics<Real> known{0, 1};
  for (size_t step = 0; step < rows.count + 2; ++step) {
    const auto* next = row_at<const Stored>(operands.x, operands, rows, step, 0);
    const auto* x = row_at<const Stored>(operands.x, operands, rows, step, 1);
    auto* y = row_at<Stored>(operands.y, operands, rows, step, 2);
    // The powers lie as their own row of y will need them.
    const size_t x_head = cut.head(row_at<Stored>(operands.y, operands, rows, step, 1));
    const size_t y_head = cut.head(y);
    auto found = softmax_pass(cut.body(), skip(next, x_head), skip(x, x_head), powers, known,
                              skip(y, y_head), operands.streaming);
    if (cut.padded_edge() > 0) {
      const auto rest = softmax_pass(cut.padded_edge(), cut.gather(next, x_head, edges[0]),
                                     cut.gather(x, x_head, edges[1]), powers + cut.body(), known,
                                     y == nullptr ? nullptr : edges[2].data(), false);
      cut.scatter(edges[2], y_head, y);
      found = {std::max(found.largest, rest.largest), found.sum + rest.sum};
    }
    known = found;
  }
  hwy::FlushStream();
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
