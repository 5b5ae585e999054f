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

template <class Real, size_t Height, size_t Width>
HWY_NOINLINE void multiply_tile(size_t depth, Rows<const Real> a, const Real* panel,
                                Rows<Real> sums, bool accumulate) {
  const Tag<Real> tag;
  Vector<Real> tile[Height][Width];
#pragma GCC unroll 8
  for (size_t i = 0; i < Height; ++i) {
    hwy::Prefetch(sums[i]);
#pragma GCC unroll 4
    for (size_t j = 0; j < Width; ++j) {
      hwy::Prefetch(sums[i] + (j + 1) * lanes<Real> - 1);
      tile[i][j] = hn::Zero(tag);
    }
  }

  const Real* column = a.first;
#pragma GCC unroll 4
  for (const Real* end = column + depth; column != end; ++column, panel += tile_columns<Real>) {
    Vector<Real> b[Width];
#pragma GCC unroll 4
    for (size_t j = 0; j < Width; ++j) b[j] = load(panel + j * lanes<Real>);
#pragma GCC unroll 8
    for (size_t i = 0; i < Height; ++i) {
      const auto element = hn::Set(tag, column[i * a.step]);
#pragma GCC unroll 4
      for (size_t j = 0; j < Width; ++j) tile[i][j] = hn::MulAdd(element, b[j], tile[i][j]);
    }
  }

#pragma GCC unroll 8
  for (size_t i = 0; i < Height; ++i) {
#pragma GCC unroll 4
    for (size_t j = 0; j < Width; ++j) {
      Real* to = sums[i] + j * lanes<Real>;
      store(accumulate ? hn::Add(tile[i][j], load(to)) : tile[i][j], to);
    }
  }
}

template <class Real, size_t... Shape>
constexpr auto tiles_of_every_shape(std::index_sequence<Shape...> /*shapes*/) {
  return std::array{&multiply_tile<Real, Shape / tile_vectors + 1, Shape % tile_vectors + 1>...};
}

template <class Real>
auto tile_for(size_t rows, size_t vectors) {
  static constexpr auto tiles =
      tiles_of_every_shape<Real>(std::make_index_sequence<tile_rows * tile_vectors>());
  return tiles[(rows - 1) * tile_vectors + vectors - 1];
}

/// The last tile of a strip. One that ends inside a vector goes through a copy.
template <class Real>
void multiply_edge(const Strip<Real>& strip, const Real* panel, Rows<Real> sums, size_t columns) {
  const auto tile = tile_for<Real>(strip.rows, hwy::DivCeil(columns, lanes<Real>));
  if (columns % lanes<Real> == 0) return tile(strip.depth, strip.a, panel, sums, strip.accumulate);

  HWY_ALIGN Real room[tile_rows * tile_columns<Real>];
  const Rows<Real> whole{room, tile_columns<Real>};
  tile(strip.depth, strip.a, panel, whole, false);
  for (size_t i = 0; i < strip.rows; ++i) {
    for (size_t j = 0; j < columns; ++j) {
      sums[i][j] = strip.accumulate ? sums[i][j] + whole[i][j] : whole[i][j];
    }
  }
}

template <class Real>
void multiply(const Strip<Real>& strip) {
  constexpr size_t width = tile_columns<Real>;
  const size_t tiles = strip.columns / width;
  const auto tile = tile_for<Real>(strip.rows, tile_vectors);
  // Each tile asks for its share of the next strip's rows.
  const size_t share = strip.prefetch_a ? strip.depth / (tiles + 1) + 1 : 0;
  size_t asked = 0;
  for (size_t index = 0; index < tiles; ++index) {
    for (; asked < std::min((index + 1) * share, strip.depth); asked += line_elements<Real>) {
      for (size_t i = tile_rows; i < 2 * tile_rows; ++i) {
        __builtin_prefetch(strip.a[i] + asked, 0, 2);
      }
    }
    tile(strip.depth, strip.a, strip.b[index], strip.sums.from(0, index * width), strip.accumulate);
  }
  if (const size_t rest = strip.columns % width; rest != 0) {
    multiply_edge(strip, strip.b[tiles], strip.sums.from(0, tiles * width), rest);
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
