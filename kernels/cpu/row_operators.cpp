// A row must be summed before any of it is written. Done in turn, those steps would leave memory
// idle half the time, so one loop works on several rows at once: it reads one from memory while it
// finishes the one before from the cache. A loop takes a chunk of four vectors at a time, from the
// output row's first cache line on. The elements left at both ends go through it together, padded.
#include "kernels/cpu/row_operators.hpp"

#include <cmath>
#include <cstring>

#include <assay/floating.hpp>
#include <assay/tensor.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/row_operators.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/quick_exp-inl.hpp"
#include "kernels/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

template <class Stored>
inline constexpr size_t chunk = 4 * lanes<Stored>;
template <class Stored>
using Chunk = Vector<Stored>[4];

/// The processor's own prefetcher stops at each page, and keeps too few misses in flight.
template <size_t Count, class Stored>
HWY_INLINE void prefetch_after(const Stored* from) {
#pragma GCC unroll 4
  for (size_t at = 0; at < Count * sizeof(Stored); at += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(from) + at + 2048);
}

/// How rows of one length are cut into whole chunks and the rest, which is called their edge.
template <class Stored>
class RowCut {
 public:
  /// Less than a cache line and a chunk, in whole chunks.
  using Edge = std::array<Stored, 2 * std::max(chunk<Stored>, 64 / sizeof(Stored))>;
  /// They lie within one page. A store across two waits for the streaming stores before it, which
  /// tripled the time of short rows at some depths of the stack.
  struct alignas(2048) Edges : std::array<Edge, 4> {};
  static_assert(sizeof(Edges) == 2048);

  RowCut(size_t columns, bool rows_start_on_lines)
      : shifts_(!rows_start_on_lines),
        body_((columns - std::min(columns, shifts_ ? 64 / sizeof(Stored) - 1 : 0)) / chunk<Stored> *
              chunk<Stored>),
        edge_(columns - body_) {}
  explicit RowCut(const RowOperands& operands)
      : RowCut(operands.columns,
               !operands.streaming || operands.columns * sizeof(Stored) % 64 == 0) {}

  size_t body() const { return body_; }
  size_t padded_edge() const { return round_up(edge_, chunk<Stored>); }

  /// The elements before the first chunk, in the row that is written to `y`.
  size_t head(const Stored* y) const {
    return shifts_ ? std::min(-reinterpret_cast<uintptr_t>(y) % 64 / sizeof(Stored), edge_) : 0;
  }

  /// The padding after the edge stays as it is.
  HWY_NOINLINE const Stored* gather(const Stored* row, size_t head, Edge& to) const {
    if (row == nullptr) return nullptr;
    std::memcpy(to.data(), row, head * sizeof(Stored));
    std::memcpy(&to[head], row + head + body_, (edge_ - head) * sizeof(Stored));
    return to.data();
  }
  HWY_NOINLINE void scatter(const Edge& from, size_t head, Stored* row) const {
    if (row == nullptr) return;
    std::memcpy(row, from.data(), head * sizeof(Stored));
    std::memcpy(row + head + body_, &from[head], (edge_ - head) * sizeof(Stored));
    // These stores go through the cache, and one that missed would hold up the streaming ones.
    const Stored* next = row + body_ + edge_;
    for (size_t at = this->head(next); at <= edge_; at += 64 / sizeof(Stored))
      __builtin_prefetch(next + body_ + at, 1);
  }

 private:
  bool shifts_;
  size_t body_;
  size_t edge_;
};

/// The tensor's row `lag` before the step's, or null if that is not among `rows`.
template <class Stored, class Void>
Stored* row_at(Void* tensor, const RowOperands& operands, Range rows, size_t step, size_t lag) {
  return step - lag < rows.count
             ? static_cast<Stored*>(tensor) + (rows.first + step - lag) * operands.columns
             : nullptr;
}

template <class Stored>
Stored* skip(Stored* row, size_t elements) {
  return row == nullptr ? nullptr : row + elements;
}

template <class Stored>
HWY_INLINE Computed<Stored> sum_of(const Chunk<Stored>& parts) {
  const auto sum = hn::Add(hn::Add(parts[0], parts[1]), hn::Add(parts[2], parts[3]));
  return hn::GetLane(hn::SumOfLanes(Tag<Stored>(), sum));
}

/// Returns the sum of the squares of `next`, and writes `y`. Either may be null.
template <class Stored>
HWY_NOINLINE Computed<Stored> rmsnorm_pass(size_t count, const Stored* next, const Stored* x,
                                           const Stored* weight, Computed<Stored> scale, Stored* y,
                                           bool streaming) {
  const Tag<Stored> tag;
  Chunk<Stored> squares;
  UNROLLED(i, 4) squares[i] = hn::Zero(tag);
  for (size_t at = 0; at < count; at += chunk<Stored>) {
    Chunk<Stored> values;
    if (next != nullptr) {
      prefetch_after<chunk<Stored>>(next + at);
      load_vectors(next + at, values);
      UNROLLED(i, 4) squares[i] = hn::MulAdd(values[i], values[i], squares[i]);
    }
    if (y != nullptr) {
      Chunk<Stored> weights;
      load_vectors(x + at, values);
      load_vectors(weight + at, weights);
      UNROLLED(i, 4) values[i] = hn::Mul(hn::Mul(values[i], hn::Set(tag, scale)), weights[i]);
      store_vectors(values, y + at, streaming);
    }
  }
  return sum_of<Stored>(squares);
}

template <class Stored>
void rmsnorm(const RowOperands& operands, Range rows, std::byte* /*scratch*/) {
  using Real = Computed<Stored>;
  const RowCut<Stored> cut(operands);
  const auto* weight = static_cast<const Stored*>(operands.factor);
  typename RowCut<Stored>::Edges edges{};
  Real scale = 0;
  for (size_t step = 0; step <= rows.count; ++step) {
    const auto* next = row_at<const Stored>(operands.x, operands, rows, step, 0);
    const auto* x = row_at<const Stored>(operands.x, operands, rows, step, 1);
    auto* y = row_at<Stored>(operands.y, operands, rows, step, 1);
    const size_t head = cut.head(y);
    Real sum = rmsnorm_pass(cut.body(), skip(next, head), skip(x, head), weight + head, scale,
                            skip(y, head), operands.streaming);
    if (cut.padded_edge() > 0) {
      sum += rmsnorm_pass(cut.padded_edge(), cut.gather(next, head, edges[0]),
                          cut.gather(x, head, edges[1]), cut.gather(weight, head, edges[2]), scale,
                          y == nullptr ? nullptr : edges[3].data(), false);
      cut.scatter(edges[3], head, y);
    }
    scale = 1 / std::sqrt(sum / Real(operands.columns) + Real(operands.epsilon));
  }
  hwy::FlushStream();
}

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
    UNROLLED(i, 4) values[i] = hn::Max(hn::Set(tag, sizeof(Real) == 8 ? -706 : -85), values[i]);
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

/// Sets each divisor to 1 + e^-gate. Past the limit the gate is shut or open to every digit.
template <class Stored>
HWY_INLINE void find_divisors(const Chunk<Stored>& gates, Chunk<Stored>& divisors) {
  using Real = Computed<Stored>;
  const Tag<Stored> tag;
  const auto one = hn::Set(tag, 1);
  if constexpr (std::is_same_v<Stored, BFloat16>) {
    UNROLLED(i, 4) divisors[i] = hn::Max(hn::Set(tag, -72), gates[i]);
    rough_exp2(-std::numbers::log2e_v<Real>, -104, divisors);
    UNROLLED(i, 4) divisors[i] = hn::MulAdd(divisors[i], hn::Set(tag, 0x1p104F), one);
  } else {
    UNROLLED(i, 4) divisors[i] = hn::Clamp(gates[i], hn::Set(tag, -80), hn::Set(tag, 80));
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

/// Copies two vectors of a table, with their lanes in the order that load_vectors gives `Stored`.
template <class Stored, class Real = Computed<Stored>>
HWY_INLINE void order_table(const Real* from, Real* to) {
  Vector<Stored> both[2];
  load_vectors(from, both);
  if constexpr (is_deinterleaved<Stored>) {
    store(hn::ConcatEven(Tag<Stored>(), both[1], both[0]), to);
    store(hn::ConcatOdd(Tag<Stored>(), both[1], both[0]), to + lanes<Stored>);
  } else {
    store_vectors(both, to, false);
  }
}

/// Turns the `2 * lanes` pairs that start at `x`, whose other elements lie `apart` further on.
/// `angles` has their cosines and then their sines, from order_table.
template <class Stored>
HWY_INLINE void turn_halves(const Stored* x, size_t apart, const Computed<Stored>* angles,
                            Stored* y, bool streaming) {
  Vector<Stored> a[2];
  Vector<Stored> b[2];
  load_vectors(x, a);
  load_vectors(x + apart, b);
  UNROLLED(i, 2) {
    const auto c = load(angles + i * lanes<Stored>);
    const auto s = load(angles + (2 + i) * lanes<Stored>);
    const auto turned = hn::NegMulAdd(b[i], s, hn::Mul(a[i], c));
    b[i] = hn::MulAdd(a[i], s, hn::Mul(b[i], c));
    a[i] = turned;
  }
  store_vectors(a, y, streaming);
  store_vectors(b, y + apart, streaming);
}

/// Turns the `lanes` pairs of neighbours that start at `x`.
template <class Stored>
HWY_INLINE void turn_neighbours(const Stored* x, Vector<Stored> c, Vector<Stored> s, Stored* y,
                                bool streaming) {
  const Tag<Stored> tag;
  Vector<Stored> both[2];
  load_vectors(x, both);
  if constexpr (is_deinterleaved<Stored>) {
    const Vector<Stored> turned[] = {hn::NegMulAdd(both[1], s, hn::Mul(both[0], c)),
                                     hn::MulAdd(both[0], s, hn::Mul(both[1], c))};
    store_vectors(turned, y, streaming);
  } else {
    const hn::RebindToSigned<Tag<Stored>> whole;
#pragma GCC unroll 2
    for (size_t i = 0; i < 2; ++i) {
      const auto pair =
          hn::IndicesFromVec(tag, hn::ShiftRight<1>(hn::Iota(whole, i * lanes<Stored>)));
      const auto sines = hn::TableLookupLanes(s, pair);
      const auto crossed = hn::Mul(hn::Reverse2(tag, both[i]), hn::OddEven(sines, hn::Neg(sines)));
      both[i] = hn::MulAdd(both[i], hn::TableLookupLanes(c, pair), crossed);
    }
    store_vectors(both, y, streaming);
  }
}

template <class Stored, class Real = Computed<Stored>>
HWY_NOINLINE void turn_few(const Stored* x, const Real* cos, const Real* sin, Stored* y,
                           size_t pairs, bool adjacent) {
  for (size_t pair = 0; pair < pairs; ++pair) {
    const size_t first = adjacent ? 2 * pair : pair;
    const size_t second = first + (adjacent ? 1 : pairs);
    const Real a = x[first];
    const Real b = x[second];
    y[first] = Stored(a * cos[pair] - b * sin[pair]);
    y[second] = Stored(b * cos[pair] + a * sin[pair]);
  }
}

/// A head's last step overlaps the one before, unless the steps fit it.
template <class Stored>
void rope(const RowOperands& operands, Range rows, std::byte* scratch) {
  using Real = Computed<Stored>;
  Real* ordered = reinterpret_cast<Real*>(scratch);
  const size_t pairs = operands.head_dim / 2;
  const bool adjacent = operands.pairs_adjacent;
  const size_t step = adjacent ? lanes<Stored> : 2 * lanes<Stored>;
  const bool streaming = operands.streaming && pairs % step == 0;
  const size_t columns = operands.columns;
  for (size_t token = 0; token < rows.count; ++token) {
    const size_t angles = operands.positions[rows.first + token] * pairs;
    const Real* cos = static_cast<const Real*>(operands.cos) + angles;
    const Real* sin = static_cast<const Real*>(operands.sin) + angles;
    for (size_t done = 0; !adjacent && pairs >= step && done < pairs; done += step) {
      order_table<Stored>(cos + std::min(done, pairs - step), ordered + 2 * done);
      order_table<Stored>(sin + std::min(done, pairs - step), ordered + 2 * done + step);
    }
    const auto* x = row_at<const Stored>(operands.x, operands, rows, token, 0);
    auto* y = row_at<Stored>(operands.y, operands, rows, token, 0);
    for (const Stored* end = x + columns; x < end; x += 2 * pairs, y += 2 * pairs) {
      if (pairs < step) {
        turn_few(x, cos, sin, y, pairs, adjacent);
        continue;
      }
      for (size_t done = 0; done < pairs; done += step) {
        const size_t at = std::min(done, pairs - step);
        if (adjacent) {
          prefetch_after<2 * lanes<Stored>>(x + 2 * at);
          turn_neighbours(x + 2 * at, load(cos + at), load(sin + at), y + 2 * at, streaming);
        } else {
          prefetch_after<4 * lanes<Stored>>(x + 2 * at);
          turn_halves(x + at, pairs, ordered + 2 * done, y + at, streaming);
        }
      }
    }
  }
  hwy::FlushStream();
}

template <class Stored>
RowKernel row_kernel_for(RowOperator op) {
  constexpr std::array kernels{rmsnorm<Stored>, softmax<Stored>, swiglu<Stored>, rope<Stored>};
  return kernels.at(static_cast<size_t>(op));
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

size_t row_scratch_bytes(const RowOperands& operands, assay_dtype dtype, RowOperator op) {
  constexpr size_t widest_chunk = 64;
  const size_t elements = op == RowOperator::softmax ? operands.columns : operands.head_dim;
  return round_up(elements, widest_chunk) * dtype_bytes(computed_in(dtype));
}

RowKernel row_kernel(Isa isa, assay_dtype dtype, RowOperator op) {
  return with_float_type(
      dtype, [&]<class Stored>(Stored) { return ASSAY_FOR_ISA(isa, row_kernel_for<Stored>)(op); });
}

}  // namespace assay::cpu
#endif
