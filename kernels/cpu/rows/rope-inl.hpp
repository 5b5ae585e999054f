// rope: a row is all the heads of one token, whose angles stay in L1.
#if defined(ASSAY_KERNELS_CPU_ROWS_ROPE_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_ROWS_ROPE_INL
#undef ASSAY_KERNELS_CPU_ROWS_ROPE_INL
#else
#define ASSAY_KERNELS_CPU_ROWS_ROPE_INL
#endif

#include "kernels/cpu/rows/chunks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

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

/// Turns tokens' heads. A head's last step overlaps the one before, unless the steps fit it.
template <class Stored>
class Rotation {
 public:
  using Real = Computed<Stored>;

  struct Token {
    const Stored* x;
    Stored* y;
    const Real* cos;
    const Real* sin;
    Real* ordered;  ///< The angles, as turn_halves takes them.
  };

  explicit Rotation(const RowOperands& operands)
      : pairs_(operands.head_dim / 2),
        adjacent_(operands.pairs_adjacent),
        step_(adjacent_ ? lanes<Stored> : 2 * lanes<Stored>),
        streaming_(operands.streaming && pairs_ % step_ == 0) {}

  HWY_INLINE Token token(const RowOperands& operands, size_t row, Real* ordered) const {
    const size_t angles = operands.positions[row] * pairs_;
    const Token token{static_cast<const Stored*>(operands.x) + row * operands.columns,
                      static_cast<Stored*>(operands.y) + row * operands.columns,
                      static_cast<const Real*>(operands.cos) + angles,
                      static_cast<const Real*>(operands.sin) + angles, ordered};
    for (size_t done = 0; !adjacent_ && pairs_ >= step_ && done < pairs_; done += step_) {
      order_table<Stored>(token.cos + std::min(done, pairs_ - step_), ordered + 2 * done);
      order_table<Stored>(token.sin + std::min(done, pairs_ - step_), ordered + 2 * done + step_);
    }
    return token;
  }

  /// `elements` are whole heads.
  HWY_INLINE void turn(const Token& token, Range elements) const {
    const Stored* x = token.x + elements.first;
    Stored* y = token.y + elements.first;
    for (const Stored* end = x + elements.count; x < end; x += 2 * pairs_, y += 2 * pairs_) {
      if (pairs_ < step_) {
        turn_few(x, token.cos, token.sin, y, pairs_, adjacent_);
        continue;
      }
      for (size_t done = 0; done < pairs_; done += step_) {
        const size_t at = std::min(done, pairs_ - step_);
        if (adjacent_) {
          prefetch_after<2 * lanes<Stored>, row_streams>(x + 2 * at);
          turn_neighbours(x + 2 * at, load(token.cos + at), load(token.sin + at), y + 2 * at,
                          streaming_);
        } else {
          prefetch_after<4 * lanes<Stored>, row_streams>(x + 2 * at);
          turn_halves(x + at, pairs_, token.ordered + 2 * done, y + at, streaming_);
        }
      }
    }
  }

 private:
  size_t pairs_;
  bool adjacent_;
  size_t step_;
  bool streaming_;
};

template <class Stored>
void rope(const RowOperands& operands, Range rows, std::byte* scratch) {
  const Rotation<Stored> rotation(operands);
  const auto streams = halves_of(rows);
  const Range row{0, operands.columns};
  const size_t bite = round_up(row_bite<Stored>, operands.head_dim);
  auto* ordered = reinterpret_cast<Computed<Stored>*>(scratch);
  for (size_t step = 0; step < streams[0].count; ++step) {
    typename Rotation<Stored>::Token tokens[row_streams] = {};
    UNROLLED(i, row_streams) {
      if (step >= streams[i].count) continue;
      tokens[i] = rotation.token(operands, streams[i].first + step,
                                 ordered + i * round_up(operands.head_dim, widest_chunk));
    }
    for (size_t done = 0; done < row.count; done += bite) {
      UNROLLED(i, row_streams) {
        if (step < streams[i].count) rotation.turn(tokens[i], row.piece(done, bite));
      }
    }
  }
  hwy::FlushStream();
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
