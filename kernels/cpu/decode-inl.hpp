// Decoding's steps on vectors. Queries and sums keep their lanes in the order of load_vectors.
#if defined(ASSAY_KERNELS_CPU_DECODE_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_DECODE_INL
#undef ASSAY_KERNELS_CPU_DECODE_INL
#else
#define ASSAY_KERNELS_CPU_DECODE_INL
#endif

#include <assay/tensor.hpp>

#include "kernels/cpu/decode_state.hpp"
#include "kernels/cpu/quick_exp-inl.hpp"
#include "kernels/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

using Floats = Vector<float>;
inline constexpr size_t two_vectors = 2 * lanes<float>;

/// A block of keys or values, read as four streams through its quarters. A step takes one key of
/// each. If they do not come out even, the last key stands in for those that are missing.
template <class Stored>
class Quarters {
 public:
  Quarters(const std::byte* first, const std::byte* next_block, const DecodeBlock& block)
      : first_(reinterpret_cast<const Stored*>(first)),
        to_next_(next_block - first),
        count_(block.count),
        stride_(block.stride),
        steps_(ceil_div(block.count, 4)) {}

  size_t steps() const { return steps_; }
  bool has_key(size_t step, size_t quarter) const { return quarter * steps_ + step < count_; }
  const Stored* key(size_t step, size_t quarter) const {
    return first_ + std::min(quarter * steps_ + step, count_ - 1) * stride_;
  }

  /// The bytes from a head to what its stream reads a little later, in this block or the next.
  ptrdiff_t lead(size_t step, size_t offset) const {
    constexpr ptrdiff_t distance = 512;
    const auto length = static_cast<ptrdiff_t>(steps_ * stride_ * sizeof(Stored));
    const auto at = static_cast<ptrdiff_t>((step * stride_ + offset) * sizeof(Stored));
    return at + distance < length ? distance : distance - length + to_next_;
  }

 private:
  const Stored* first_;
  ptrdiff_t to_next_;
  size_t count_;
  size_t stride_;
  size_t steps_;
};

template <class Stored>
HWY_INLINE void prefetch_two_vectors(const Stored* from, ptrdiff_t lead) {
  const char* first = reinterpret_cast<const char*>(from) + lead;
  __builtin_prefetch(first);
  if (two_vectors * sizeof(Stored) > 64) __builtin_prefetch(first + 64);
}

template <class D>
HWY_INLINE void store_sum_of_blocks(D tag, hn::Vec<D> blocks, float* to) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    hn::StoreU(blocks, tag, to);
  } else {
    const hn::Half<D> half;
    store_sum_of_blocks(half, hn::Add(hn::LowerHalf(half, blocks), hn::UpperHalf(half, blocks)),
                        to);
  }
}

/// Stores the sum of the lanes of each of four vectors.
HWY_INLINE void store_sums(const Floats* four, float* to) {
  const Tag<float> tag;
  const auto fold = [&](Floats a, Floats b) HWY_ATTR {
    return hn::Add(hn::InterleaveLower(tag, a, b), hn::InterleaveUpper(tag, a, b));
  };
  store_sum_of_blocks(tag, fold(fold(four[0], four[2]), fold(four[1], four[3])), to);
}

/// Sets scores[key * Rows + row] for one step's keys, in eight sums at a time.
template <size_t Rows, class Stored>
HWY_INLINE void score_keys(const float* queries, const Stored* const* keys, size_t offset,
                           size_t head_dim, ptrdiff_t lead, float* scores) {
  constexpr size_t together = Rows == 1 ? 4 : 2;
  for (size_t first = 0; first < 4; first += together) {
    const Stored* own[together];
    UNROLLED(key, together) own[key] = keys[first + key] + offset;
    Floats sums[8];
    UNROLLED(i, 8) sums[i] = hn::Zero(Tag<float>());
    const float* query = queries;
    for (size_t at = 0; at < head_dim; at += two_vectors, query += Rows * two_vectors) {
      Floats elements[together][2];
      UNROLLED(key, together) {
        prefetch_two_vectors(own[key] + at, lead);
        load_vectors(own[key] + at, elements[key]);
      }
      UNROLLED(half, 2) UNROLLED(row, Rows) {
        const Floats factor = in_register(load(query + row * two_vectors + half * lanes<float>));
        UNROLLED(key, together) {
          Floats& sum = sums[Rows == 1 ? 4 * half + key : key * Rows + row];
          sum = in_register(hn::MulAdd(elements[key][half], factor, sum));
        }
      }
    }
    if constexpr (Rows == 1) {
      UNROLLED(key, 4) sums[key] = hn::Add(sums[key], sums[4 + key]);
    } else {
      store_sums(sums + 4, scores + first * Rows + 4);
    }
    store_sums(sums, scores + first * Rows);
  }
}

/// Turns a tile's scores into weights. A shift is raised only when a score is well above it, so
/// that this is rare, and the usual block needs no arithmetic across lanes.
static HWY_NOINLINE void weigh(const DecodeState& state, size_t tile, float* scores, size_t keys) {
  const Tag<float> tag;
  const size_t rows = state.tiles[tile].rows();
  const size_t count = keys * rows;
  const size_t padded = round_up(count, lanes<float>);
  std::fill(scores + count, scores + padded, -HUGE_VALF);
  auto largest = load(scores);
  for (size_t at = 0; at < padded; at += lanes<float>)
    largest = hn::Max(largest, load(scores + at));
  if (!hn::AllTrue(tag, hn::Le(largest, hn::Add(load(state.shifts(tile)), hn::Set(tag, 8))))) {
    for (size_t row = 0; row < rows; ++row) {
      float shift = state.shifts(tile)[row];
      for (size_t at = row; at < count; at += rows) shift = std::max(shift, scores[at]);
      state.raise_shift(tile, row, shift);
    }
  }
  const auto shift = load(state.shifts(tile));
  auto total = load(state.totals(tile));
  for (size_t at = 0; at < padded; at += lanes<float>) {
    // Smaller weights would make subnormal products, which some processors are slow at.
    Floats weights[] = {at_least(hn::Set(tag, -80), hn::Sub(load(scores + at), shift))};
    quick_exp2<float>(1, weights);
    store(weights[0], scores + at);
    total = hn::Add(total, weights[0]);
  }
  store(total, state.totals(tile));
}

/// Adds one step's values to the sums of up to two rows at a time, whose weights stay in registers.
template <size_t Rows, class Stored>
HWY_INLINE void add_values(const float* weights, const Stored* const* values, size_t offset,
                           size_t head_dim, ptrdiff_t lead, float* all_sums) {
  constexpr size_t together = Rows == 1 ? 1 : 2;
  const Stored* own[4];
  UNROLLED(key, 4) own[key] = values[key] + offset;
  UNROLLED(pass, Rows / together) {
    Floats factors[4][together];
    UNROLLED(key, 4) UNROLLED(row, together) {
      factors[key][row] = hn::Set(Tag<float>(), weights[key * Rows + pass * together + row]);
    }
    float* to = all_sums + pass * together * head_dim;
    for (size_t at = 0; at < head_dim; at += two_vectors) {
      Floats sums[together][2];
      UNROLLED(row, together) load_vectors(to + row * head_dim + at, sums[row]);
      UNROLLED(key, 4) {
        if (Rows == 1 || key / 2 == pass) prefetch_two_vectors(own[key] + at, lead);
        Floats elements[2];
        load_vectors(own[key] + at, elements);
        UNROLLED(half, 2) {
          const Floats value = in_register(elements[half]);
          UNROLLED(row, together) {
            sums[row][half] = in_register(hn::MulAdd(value, factors[key][row], sums[row][half]));
          }
        }
      }
      UNROLLED(row, together) store_vectors(sums[row], to + row * head_dim + at, false);
    }
  }
}

template <class Stored>
void add_block(const DecodeState& state, const DecodeBlock& block) {
  const size_t head_dim = state.head_dim;
  const Quarters<Stored> keys(block.keys, block.values, block);
  const Quarters<Stored> values(block.values, block.next_keys, block);
  const auto scores_of = [&](const DecodeTile& tile, size_t step) {
    return block.scores + tile.first_row * round_up(block.count, widest_vector) +
           4 * step * tile.rows();
  };
  const Stored* rows[4];
  for (size_t step = 0; step < keys.steps(); ++step) {
    UNROLLED(quarter, 4) rows[quarter] = keys.key(step, quarter);
    for (const DecodeTile& tile : state.tiles) {
      const float* queries = block.queries + tile.first_row * head_dim;
      const ptrdiff_t lead = keys.lead(step, tile.offset);
      float* scores = scores_of(tile, step);
      if (tile.rows() == 1) {
        score_keys<1>(queries, rows, tile.offset, head_dim, lead, scores);
      } else {
        score_keys<4>(queries, rows, tile.offset, head_dim, lead, scores);
      }
      for (size_t quarter = 3; !keys.has_key(step, quarter); --quarter)
        std::fill_n(scores + quarter * tile.rows(), tile.rows(), -HUGE_VALF);
    }
  }
  for (size_t tile = 0; tile < state.tiles.size(); ++tile)
    weigh(state, tile, scores_of(state.tiles[tile], 0), 4 * keys.steps());
  for (size_t step = 0; step < values.steps(); ++step) {
    UNROLLED(quarter, 4) rows[quarter] = values.key(step, quarter);
    for (const DecodeTile& tile : state.tiles) {
      const ptrdiff_t lead = values.lead(step, tile.offset);
      float* sums = state.all_sums + tile.first_row * head_dim;
      if (tile.rows() == 1) {
        add_values<1>(scores_of(tile, step), rows, tile.offset, head_dim, lead, sums);
      } else {
        add_values<4>(scores_of(tile, step), rows, tile.offset, head_dim, lead, sums);
      }
    }
  }
}

/// A tile's queries lie in turn, two vectors of each, so that one pointer walks through them all.
template <class Stored>
void start_sequence(const DecodeState& state, const std::byte* q, float* queries) {
  const size_t head_dim = state.head_dim;
  const auto scale =
      hn::Set(Tag<float>(), float(std::numbers::log2e / std::sqrt(double(head_dim))));
  for (size_t tile = 0; tile < state.tiles.size(); ++tile) {
    const DecodeTile& own = state.tiles[tile];
    std::fill_n(state.sums(tile), own.rows() * head_dim, 0.F);
    std::fill_n(state.shifts(tile), widest_vector, std::numeric_limits<float>::lowest());
    std::fill_n(state.totals(tile), widest_vector, 0.F);
    for (size_t at = 0; at < head_dim; at += two_vectors) {
      for (size_t row = 0; row < own.rows(); ++row, queries += two_vectors) {
        const size_t head = own.first_head + std::min(row, own.heads - 1);
        Floats query[2];
        load_vectors(reinterpret_cast<const Stored*>(q) + head * head_dim + at, query);
        UNROLLED(half, 2) store(hn::Mul(query[half], scale), queries + half * lanes<float>);
      }
    }
  }
}

template <class Stored>
void finish_sequence(const DecodeState& state, std::byte* o) {
  for (size_t tile = 0; tile < state.tiles.size(); ++tile) {
    const DecodeTile& own = state.tiles[tile];
    for (size_t row = 0; row < own.heads; ++row) {
      float total = 0;
      for (size_t lane = row; lane < widest_vector; lane += own.rows())
        total += state.totals(tile)[lane];
      Stored* to = reinterpret_cast<Stored*>(o) + (own.first_head + row) * state.head_dim;
      for (size_t at = 0; at < state.head_dim; at += two_vectors) {
        Floats sums[2];
        load_vectors(state.sums(tile, row) + at, sums);
        UNROLLED(half, 2) sums[half] = hn::Mul(sums[half], hn::Set(Tag<float>(), 1 / total));
        store_vectors(sums, to + at, false);
      }
    }
  }
}

template <class Stored>
DecodeSteps decode_steps() {
  return {two_vectors, start_sequence<Stored>, add_block<Stored>, finish_sequence<Stored>};
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
