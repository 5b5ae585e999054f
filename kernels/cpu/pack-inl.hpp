// Copying blocks of any type, transposed or not, into the layouts that the micro-kernel reads.
#if defined(ASSAY_KERNELS_CPU_PACK_INL) == defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_PACK_INL
#undef ASSAY_KERNELS_CPU_PACK_INL
#else
#define ASSAY_KERNELS_CPU_PACK_INL
#endif

#include "kernels/cpu/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

/// Whether a vector of one type is a vector of the other. Other pairs go element by element.
template <class One, class Other>
inline constexpr bool same_vector = std::is_same_v<Computed<One>, Computed<Other>>;

template <class From, class To>
HWY_INLINE void convert(const From* from, size_t count, To* to) {
  if constexpr (same_vector<From, To>) {
    if (count >= lanes<To>) {
      const size_t last = count - lanes<To>;  // This vector may overlap the one before it.
      for (size_t at = 0; at < last; at += lanes<To>) store(load(from + at), to + at);
      return store(load(from + last), to + last);
    }
  }
  for (size_t at = 0; at < count; ++at) to[at] = To(static_cast<Computed<To>>(from[at]));
}

/// Turns four rows inside each block of 16 bytes.
HWY_INLINE void transpose_blocks(Vector<float>* rows) {
  const Tag<float> tag;
#pragma GCC unroll 2
  for (size_t round = 0; round < 2; ++round) {
    const Vector<float> mixed[] = {
        hn::InterleaveLower(tag, rows[0], rows[2]), hn::InterleaveUpper(tag, rows[0], rows[2]),
        hn::InterleaveLower(tag, rows[1], rows[3]), hn::InterleaveUpper(tag, rows[1], rows[3])};
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) rows[i] = mixed[i];
  }
}

/// Parting the even elements from the odd turns every index by one bit, so doing it for as many
/// bits as a lane's number has swaps rows and columns. AVX2 is slow to move elements between the
/// halves of a vector, so it turns the quarters of the square, and then exchanges two.
template <class Stored, class Real>
HWY_INLINE void transpose_square(Rows<const Stored> from, Rows<Real> to) {
  constexpr size_t side = lanes<Real>;
  Vector<Real> square[side];
#pragma GCC unroll 16
  for (size_t i = 0; i < side; ++i) {
    __builtin_prefetch(from[i + side], 0, 2);
    square[i] = load(from[i]);
  }
  if constexpr (HWY_TARGET == HWY_AVX2 && side == 8) {
    transpose_blocks(square);
    transpose_blocks(square + 4);
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) {
      store(hn::ConcatLowerLower(Tag<Real>(), square[i + 4], square[i]), to[i]);
      store(hn::ConcatUpperUpper(Tag<Real>(), square[i + 4], square[i]), to[i + 4]);
    }
    return;
  }
#pragma GCC unroll 4
  for (size_t turned = 1; turned < side; turned *= 2) {
    Vector<Real> parted[side];
#pragma GCC unroll 8
    for (size_t i = 0; i < side / 2; ++i) {
      parted[i] = hn::ConcatEven(Tag<Real>(), square[2 * i + 1], square[2 * i]);
      parted[i + side / 2] = hn::ConcatOdd(Tag<Real>(), square[2 * i + 1], square[2 * i]);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < side; ++i) square[i] = parted[i];
  }
#pragma GCC unroll 16
  for (size_t i = 0; i < side; ++i) store(square[i], to[i]);
}

/// `rows` and `columns` are those of `to`.
template <class Stored, class Real>
HWY_NOINLINE void transpose(Rows<const Stored> from, size_t rows, size_t columns, Rows<Real> to) {
  constexpr size_t side = lanes<Real>;
  size_t done_rows = 0;
  size_t done_columns = 0;
  if constexpr (same_vector<Stored, Real>) {
    done_rows = rows - rows % side;
    done_columns = columns - columns % side;
    for (size_t j = 0; j < done_columns; j += side) {
      for (size_t i = 0; i < done_rows; i += side) transpose_square(from.from(j, i), to.from(i, j));
    }
  }
  for (size_t j = 0; j < columns; ++j) {
    for (size_t i = j < done_columns ? done_rows : 0; i < rows; ++i) to[i][j] = Real(from[j][i]);
  }
}

template <class Real>
HWY_NOINLINE void read(const Matrix& from, size_t rows, size_t columns, Rows<Real> to) {
  with_float_type(from.dtype, [&]<class Stored>(Stored) HWY_ATTR {
    const Stored* first = from.as<Stored>();
    if (from.column_step != 1)
      return transpose<Stored>({first, from.column_step}, rows, columns, to);
    for (size_t i = 0; i < rows; ++i) convert(first + i * from.row_step, columns, to[i]);
  });
}

/// Reads along the rows, across all panels, as that is the order of memory.
template <class Stored, class Real>
void pack_rows(Rows<const Stored> from, size_t depth, size_t tiles, Real* panels) {
  constexpr size_t width = tile_columns<Real>;
  constexpr size_t group = 8;
  for (size_t top = 0; top < depth; top += group) {
    const size_t bottom = std::min(top + group, depth);
    for (size_t tile = 0; tile < tiles; ++tile) {
      for (size_t k = top; k < bottom; ++k) {
        const Stored* piece = from[k] + tile * width;
        for (size_t at = 0; at < width; at += line_elements<Stored>) {
          __builtin_prefetch(piece + group * from.step + at, 0, 2);
        }
        convert(piece, width, panels + (tile * depth + k) * width);
      }
    }
  }
}

template <class Real>
void pack(const Matrix& from, size_t depth, size_t columns, Real* panels) {
  constexpr size_t width = tile_columns<Real>;
  size_t column = 0;
  if (from.column_step == 1) {
    with_float_type(from.dtype, [&]<class Stored>(Stored) HWY_ATTR {
      pack_rows<Stored>({from.as<Stored>(), from.row_step}, depth, columns / width, panels);
    });
    column = columns - columns % width;
  }
  for (; column < columns; column += width) {
    Real* panel = panels + column * depth;
    if (columns - column < width) std::fill_n(panel, depth * width, Real{0});
    read<Real>(from.from(0, column), depth, std::min(width, columns - column), {panel, width});
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
