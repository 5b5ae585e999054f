// How the row operators walk through memory. A row must be summed before any of it is written. Done
// in turn, those steps would leave memory idle half the time, so one loop works on several rows at
// once: it reads one from memory while it finishes an earlier one from the cache. A loop takes a
// chunk of four vectors at a time, from the output row's first cache line on. The elements left at
// both ends go through it together, padded.
#if defined(ASSAY_KERNELS_CPU_ROWS_CHUNKS_INL) == \
    defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_ROWS_CHUNKS_INL
#undef ASSAY_KERNELS_CPU_ROWS_CHUNKS_INL
#else
#define ASSAY_KERNELS_CPU_ROWS_CHUNKS_INL
#endif

#include <cstring>

#include <assay/tensor.hpp>

#include "kernels/cpu/row_operators.hpp"
#include "kernels/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

template <class Stored>
inline constexpr size_t chunk = 4 * lanes<Stored>;
template <class Stored>
using Chunk = Vector<Stored>[4];

/// The processor's own prefetcher stops at each page, and keeps too few misses in flight.
template <size_t Count, size_t Streams = 1, class Stored>
HWY_INLINE void prefetch_after(const Stored* from) {
#pragma GCC unroll 4
  for (size_t at = 0; at < Count * sizeof(Stored); at += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(from) + at + 2048 / Streams);
}

/// How rows of one length are cut into whole chunks and the rest, which is called their edge.
template <class Stored>
class RowCut {
 public:
  /// Less than a cache line and a chunk, in whole chunks.
  using Edge = std::array<Stored, 2 * std::max(chunk<Stored>, 64 / sizeof(Stored))>;
  /// They lie within one page. A store across two waits for the streaming stores before it, which
  /// triples the time of short rows.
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

/// One stream does not keep enough of a core's misses in flight. So the halves of a thread's rows
/// are two streams, which take turns at a bite of a row.
inline constexpr size_t row_streams = 2;
template <class Stored>
inline constexpr size_t row_bite = 1024 / sizeof(Stored);

/// The first is not the shorter.
inline std::array<Range, row_streams> halves_of(Range rows) {
  const Range first{rows.first, ceil_div(rows.count, 2)};
  return {first, {first.end(), rows.count / 2}};
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
