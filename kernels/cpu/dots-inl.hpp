// The micro-kernel for few rows. Vectors run along k, so b is read as it lies, and only once. The
// tile is 3 rows by 4 lines: 12 vectors of sums, 3 of a and 1 of b fill AVX2's registers.
#if defined(ASSAY_KERNELS_CPU_DOTS_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_DOTS_INL
#undef ASSAY_KERNELS_CPU_DOTS_INL
#else
#define ASSAY_KERNELS_CPU_DOTS_INL
#endif

#include <cstring>

#include "kernels/cpu/dots.hpp"
#include "kernels/cpu/stored-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

/// Steps that do not fill a vector.
template <class Stored>
HWY_NOINLINE void add_last_dots(const Dots& dots, size_t block, size_t first, size_t end) {
  for (size_t i = 0; i < dots.rows; ++i) {
    for (size_t j = 0; j < dot_lines; ++j) {
      const auto* b = reinterpret_cast<const Stored*>(dots.b[j]);
      float sum = 0;
      for (size_t k = first; k < end; ++k) sum += dots.a[i][k] * static_cast<float>(b[k]);
      dots.sums[(i * dot_lines + j) * lanes<float>] += sum * dots.scales[j][block];
    }
  }
}

template <class Stored, size_t Height>
HWY_NOINLINE void add_dot_tile(const Dots& dots) {
  const Tag<float> tag;
  constexpr size_t step = lanes<float>;
  size_t k = 0;
  for (size_t block = 0, end = dots.block - dots.phase; k < dots.depth;
       ++block, end += dots.block) {
    const size_t stop = std::min(end, dots.depth);
    Vector<float> tile[Height][dot_lines];
#pragma GCC unroll 12
    for (size_t at = 0; at < Height * dot_lines; ++at) {
      tile[at / dot_lines][at % dot_lines] = hn::Zero(tag);
    }
    for (; k + step <= stop; k += step) {
      Vector<float> a[Height];
#pragma GCC unroll 3
      for (size_t i = 0; i < Height; ++i) a[i] = load(dots.a[i] + k);
#pragma GCC unroll 4
      for (size_t j = 0; j < dot_lines; ++j) {
        const auto b = load(reinterpret_cast<const Stored*>(dots.b[j]) + k);
#pragma GCC unroll 3
        for (size_t i = 0; i < Height; ++i) tile[i][j] = hn::MulAdd(a[i], b, tile[i][j]);
      }
    }
#pragma GCC unroll 4
    for (size_t j = 0; j < dot_lines; ++j) {
      const auto scale = hn::Set(tag, dots.scales[j][block]);
#pragma GCC unroll 3
      for (size_t i = 0; i < Height; ++i) {
        float* sums = dots.sums + (i * dot_lines + j) * step;
        store(hn::MulAdd(tile[i][j], scale, load(sums)), sums);
      }
    }
    if (k < stop) add_last_dots<Stored>(dots, block, k, stop);
    k = stop;
  }
}

template <class Stored>
void add_dots_of(const Dots& dots) {
  static_assert(dot_rows == 3);
  if (dots.rows == 1) return add_dot_tile<Stored, 1>(dots);
  if (dots.rows == 2) return add_dot_tile<Stored, 2>(dots);
  add_dot_tile<Stored, 3>(dots);
}

inline void add_dots(const Dots& dots) {
  if (dots.dtype == ASSAY_F32) return add_dots_of<float>(dots);
  if (dots.dtype == ASSAY_BF16) return add_dots_of<BFloat16>(dots);
  if (dots.dtype == ASSAY_F16) return add_dots_of<Float16>(dots);
  add_dots_of<int8_t>(dots);
}

inline void add_up(float* vectors, size_t count, bool integers, float* totals) {
  const Tag<float> tag;
  const hn::RebindToSigned<Words> whole;
  for (size_t at = 0; at < count; ++at, vectors += lanes<float>) {
    if (integers) {
      const int32_t total = hn::GetLane(hn::SumOfLanes(whole, hn::ConvertTo(whole, load(vectors))));
      std::memcpy(totals + at, &total, sizeof total);
    } else {
      totals[at] = hn::GetLane(hn::SumOfLanes(tag, load(vectors)));
    }
    store(hn::Zero(tag), vectors);
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
