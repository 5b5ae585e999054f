// The micro-kernel. A tile of sums stays in registers: 6 rows of 2 vectors where there are 16
// registers, and of 4 where there are 32. Each step loads one row of a panel of b and broadcasts
// one element from each row of a, so two FMA units are kept busy by fewer loads than FMAs.
// Broadcasts take any address, so a needs no layout of its own.
#if defined(ASSAY_KERNELS_CPU_TILE_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_TILE_INL
#undef ASSAY_KERNELS_CPU_TILE_INL
#else
#define ASSAY_KERNELS_CPU_TILE_INL
#endif

#include <utility>

#include "kernels/cpu/primitives.hpp"
#include "kernels/cpu/stored-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

inline constexpr size_t tile_vectors = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;
template <class Real>
inline constexpr size_t tile_columns = tile_vectors* lanes<Real>;
template <class Real>
inline constexpr size_t line_elements = 64 / sizeof(Real);

/// Memory that a tile fetches into L2 as it goes, at `rate` bytes for each step. A burst of
/// prefetches would fill the queue of misses, and hold up the tile's own loads.
struct Ahead {
  const void* from;
  size_t rate;
};

/// For writing, as a neighbouring thread's prefetcher may have taken their lines.
template <size_t Count, class Real>
HWY_INLINE void prefetch_sums(Real* sums) {
#pragma GCC unroll 4
  for (size_t j = 0; j < Count; j += line_elements<Real>) __builtin_prefetch(sums + j, 1);
  __builtin_prefetch(sums + Count - 1, 1);
}

/// The tile at `column`. Its last vector is `last` elements on from there, so at an edge it can
/// overlap the one before.
template <class Real, size_t Height, size_t Width, bool Prefetches>
HWY_NOINLINE void multiply_tile(const Patches<Real>& patches, const Real* panel, size_t column,
                                ptrdiff_t last, Ahead ahead) {
  const Tag<Real> tag;
  const auto place = [last](size_t j) {
    return j + 1 < Width ? static_cast<ptrdiff_t>(j * lanes<Real>) : last;
  };
  Vector<Real> tile[Height][Width];
#pragma GCC unroll 8
  for (size_t i = 0; i < Height; ++i) {
    prefetch_sums<Width * lanes<Real>>(patches.sums[i] + column);
#pragma GCC unroll 4
    for (size_t j = 0; j < Width; ++j) tile[i][j] = hn::Zero(tag);
  }

  const auto* wanted = static_cast<const std::byte*>(ahead.from);
  for (size_t run = 0; run < patches.runs; ++run) {
    const Real* row = panel + run * patches.b_run_step;
    const size_t first = run * patches.a_run_step;
    const size_t end = first + patches.length;
#if HWY_TARGET == HWY_AVX2  // The other tiles have more work in a step, or are not worth the code.
#pragma GCC unroll 4
#endif
    for (size_t k = first; k != end; ++k, row += patches.b_step, wanted += ahead.rate) {
      if constexpr (Prefetches) __builtin_prefetch(wanted, 0, 2);
      Vector<Real> b[Width];
#pragma GCC unroll 4
      for (size_t j = 0; j < Width; ++j) b[j] = load(row + place(j));
#pragma GCC unroll 8
      for (size_t i = 0; i < Height; ++i) {
        const auto element = hn::Set(tag, patches.a[i][k]);
#pragma GCC unroll 4
        for (size_t j = 0; j < Width; ++j) tile[i][j] = hn::MulAdd(element, b[j], tile[i][j]);
      }
    }
  }

  const bool accumulate = patches.accumulate;
#pragma GCC unroll 8
  for (size_t i = 0; i < Height; ++i) {
    Real* to = patches.sums[i] + column;
    if (accumulate) {
#pragma GCC unroll 4
      for (size_t j = 0; j < Width; ++j) tile[i][j] = hn::Add(tile[i][j], load(to + place(j)));
    }
#pragma GCC unroll 4
    for (size_t j = 0; j < Width; ++j) store(tile[i][j], to + place(j));
  }
}

/// Only whole tiles prefetch.
template <class Real, bool Prefetches, size_t... Shape>
constexpr auto tiles_of_every_shape(std::index_sequence<Shape...> /*shapes*/) {
  return std::array{&multiply_tile < Real, Shape / tile_vectors + 1, Shape % tile_vectors + 1,
                    Prefetches && Shape % tile_vectors + 1 == tile_vectors > ...};
}

template <class Real, bool Prefetches = false>
auto tile_for(size_t rows, size_t vectors) {
  static constexpr auto tiles =
      tiles_of_every_shape<Real, Prefetches>(std::make_index_sequence<tile_rows * tile_vectors>());
  return tiles[(rows - 1) * tile_vectors + vectors - 1];
}

/// What is left of a strip after its whole tiles.
template <class Real>
HWY_NOINLINE void multiply_edge(const Patches<Real>& patches) {
  constexpr size_t width = tile_columns<Real>;
  const size_t rest = patches.columns % width;
  const size_t column = patches.columns - rest;
  const Real* panel = patches.b[column / width];
  const auto tile = tile_for<Real>(patches.rows, hwy::DivCeil(rest, lanes<Real>));
  if (rest >= lanes<Real>) {
    return tile(patches, panel, column, static_cast<ptrdiff_t>(rest - lanes<Real>), {});
  }

  HWY_ALIGN Real room[tile_rows][lanes<Real>];
  Patches<Real> aside = patches;
  aside.accumulate = false;
  for (size_t i = 0; i < tile_rows; ++i) aside.sums[i] = room[i];
  tile(aside, panel, 0, 0, {});
  for (size_t i = 0; i < patches.rows; ++i) {
    Real* to = patches.sums[i] + column;
    for (size_t j = 0; j < rest; ++j) to[j] = patches.accumulate ? to[j] + room[i][j] : room[i][j];
  }
}

/// `ahead_of(index)` says what each whole tile prefetches.
template <bool Prefetches, class Real, class AheadOf>
HWY_INLINE void multiply_tiles(const Patches<Real>& patches, const AheadOf& ahead_of) {
  constexpr size_t width = tile_columns<Real>;
  const auto tile = tile_for<Real, Prefetches>(patches.rows, tile_vectors);
  for (size_t index = 0; index < patches.columns / width; ++index) {
    tile(patches, patches.b[index], index * width, width - lanes<Real>, ahead_of(index));
  }
  if (patches.columns % width != 0) multiply_edge(patches);
}

template <class Real>
void multiply_patches(const Patches<Real>& patches) {
  multiply_tiles<false>(patches, [](size_t /*index*/) { return Ahead{}; });
}

template <class Real>
void multiply(const Strip<Real>& strip) {
  Patches<Real> patches{.rows = strip.rows,
                        .columns = strip.columns,
                        .a = {},
                        .sums = {},
                        .b = strip.b,
                        .b_step = strip.b_step != 0 ? strip.b_step : tile_columns<Real>,
                        .runs = 1,
                        .length = strip.depth,
                        .a_run_step = 0,
                        .b_run_step = 0,
                        .accumulate = strip.accumulate};
#pragma GCC unroll 6
  for (size_t i = 0; i < tile_rows; ++i) {
    patches.a[i] = strip.a[i];
    patches.sums[i] = strip.sums[i];
  }
  const size_t tiles = std::max<size_t>(strip.columns / tile_columns<Real>, 1);
  const size_t rate = hwy::DivCeil(strip.later_b.size(), tiles * strip.depth);
  // With AVX2, a wide strip leaves the processor time to fetch a by itself, which costs less.
  const bool fetches_a = strip.prefetch_a && (HWY_TARGET != HWY_AVX2 || tiles < tile_rows);
  if (rate == 0 && !fetches_a) return multiply_patches(patches);
  multiply_tiles<true>(patches, [&](size_t index) {
    if (rate > 0) return Ahead{strip.later_b.data() + index * strip.depth * rate, rate};
    if (index >= tile_rows) return Ahead{&patches, 0};
    // Each tile takes a row of the next strip. Rows that no tile is left for are asked for at once.
    for (size_t i = index + tiles; i < tile_rows; i += tiles) {
      for (size_t k = 0; k < strip.depth; k += line_elements<Real>)
        __builtin_prefetch(strip.a[strip.rows + i] + k, 0, 2);
    }
    return Ahead{strip.a[strip.rows + index], sizeof(Real)};
  });
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
