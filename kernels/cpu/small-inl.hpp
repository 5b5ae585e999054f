// The kernel for a product so small that calling a tile would cost a fifth of the tile's time. All
// its loops are in one function. A tile is 4 rows by 2 or 3 vectors, and overlaps the one before at
// an edge.
#if defined(ASSAY_KERNELS_CPU_SMALL_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_SMALL_INL
#undef ASSAY_KERNELS_CPU_SMALL_INL
#else
#define ASSAY_KERNELS_CPU_SMALL_INL
#endif

#include "kernels/cpu/primitives.hpp"
#include "kernels/cpu/stored-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

template <size_t Width>
HWY_INLINE void multiply_small_tile(size_t depth, Rows<const float> a, Rows<const float> b,
                                    Rows<float> sums) {
  constexpr size_t height = SmallProduct::small_rows;
  Vector<float> tile[height * Width];
#pragma GCC unroll 12
  for (auto& sum : tile) sum = hn::Zero(Tag<float>());
#pragma GCC unroll 4
  for (const float* end = a.first + depth; a.first != end; ++a.first, b.first += b.step) {
#pragma GCC unroll 12
    for (size_t at = 0; at < height * Width; ++at) {
      tile[at] = hn::MulAdd(hn::Set(Tag<float>(), *a[at / Width]),
                            load(b.first + at % Width * lanes<float>), tile[at]);
    }
  }
#pragma GCC unroll 12
  for (size_t at = 0; at < height * Width; ++at)
    store(tile[at], sums[at / Width] + at % Width * lanes<float>);
}

inline void multiply_small(const SmallProduct& product) {
  constexpr size_t step = lanes<float>;
  constexpr size_t height = SmallProduct::small_rows;
  const auto [rows, columns, depth, a, b, sums, first_next, next_lines] = product;
  const std::byte* next = first_next;
  // An odd number of vectors starts with three.
  const size_t wide = columns >= 3 * step && hwy::DivCeil(columns, step) % 2 == 1 ? 3 * step : 0;
  for (size_t row = 0; row < rows; row += height) {
    const size_t i = std::min(row, rows - height);
    if (wide > 0) multiply_small_tile<3>(depth, a.from(i), b, sums.from(i));
    for (size_t column = wide; column < columns; column += 2 * step) {
      const size_t j = std::min(column, columns - 2 * step);
      for (size_t line = 0; line < next_lines; ++line, next += 64) __builtin_prefetch(next, 0, 2);
      multiply_small_tile<2>(depth, a.from(i), b.from(0, j), sums.from(i, j));
    }
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
