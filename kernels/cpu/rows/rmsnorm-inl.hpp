// rmsnorm: each step sums the squares of one row, and scales the row before it.
#if defined(ASSAY_KERNELS_CPU_ROWS_RMSNORM_INL) == \
    defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_ROWS_RMSNORM_INL
#undef ASSAY_KERNELS_CPU_ROWS_RMSNORM_INL
#else
#define ASSAY_KERNELS_CPU_ROWS_RMSNORM_INL
#endif

#include <cmath>

#include "kernels/cpu/rows/chunks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

/// Returns the sums of the squares of `next`, and writes `y`. Either may be null.
template <class Stored>
HWY_INLINE Vector<Stored> rmsnorm_pass(size_t count, const Stored* next, const Stored* x,
                                       const Stored* weight, Computed<Stored> scale, Stored* y,
                                       bool streaming) {
  const Tag<Stored> tag;
  Chunk<Stored> squares;
  UNROLLED(i, 4) squares[i] = hn::Zero(tag);
  for (size_t at = 0; at < count; at += chunk<Stored>) {
    Chunk<Stored> values;
    if (next != nullptr) {
      prefetch_after<chunk<Stored>, row_streams>(next + at);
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
  return hn::Add(hn::Add(squares[0], squares[1]), hn::Add(squares[2], squares[3]));
}

/// The rows of one step in one stream.
template <class Stored>
struct RmsNormStep {
  const Stored* next;
  const Stored* x;
  Stored* y;
  size_t head;
};

template <class Stored>
void rmsnorm(const RowOperands& operands, Range rows, std::byte* /*scratch*/) {
  using Real = Computed<Stored>;
  const Tag<Stored> tag;
  const RowCut<Stored> cut(operands);
  const auto streams = halves_of(rows);
  const Range body{0, cut.body()};
  const auto* weight = static_cast<const Stored*>(operands.factor);
  typename RowCut<Stored>::Edges edges{};
  Real scales[row_streams] = {};
  for (size_t step = 0; step <= streams[0].count; ++step) {
    RmsNormStep<Stored> steps[row_streams];
    // Not in a step: on Arm, g++ cannot make the constructor of a struct that holds a vector.
    Vector<Stored> squares[row_streams];
    UNROLLED(i, row_streams) {
      auto* y = row_at<Stored>(operands.y, operands, streams[i], step, 1);
      steps[i] = {row_at<const Stored>(operands.x, operands, streams[i], step, 0),
                  row_at<const Stored>(operands.x, operands, streams[i], step, 1), y, cut.head(y)};
      squares[i] = hn::Zero(tag);
    }
    for (size_t done = 0; done < body.count; done += row_bite<Stored>) {
      UNROLLED(i, row_streams) {
        auto& [next, x, y, head] = steps[i];
        const size_t at = head + done;
        squares[i] = hn::Add(squares[i], rmsnorm_pass(body.piece(done, row_bite<Stored>).count,
                                                      skip(next, at), skip(x, at), weight + at,
                                                      scales[i], skip(y, at), operands.streaming));
      }
    }
    UNROLLED(i, row_streams) {
      auto& [next, x, y, head] = steps[i];
      if (cut.padded_edge() > 0) {
        squares[i] =
            hn::Add(squares[i],
                    rmsnorm_pass(cut.padded_edge(), cut.gather(next, head, edges[0]),
                                 cut.gather(x, head, edges[1]), cut.gather(weight, head, edges[2]),
                                 scales[i], y == nullptr ? nullptr : edges[3].data(), false));
        cut.scatter(edges[3], head, y);
      }
      const Real sum = hn::GetLane(hn::SumOfLanes(tag, squares[i]));
      scales[i] = 1 / std::sqrt(sum / Real(operands.columns) + Real(operands.epsilon));
    }
  }
  hwy::FlushStream();
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
