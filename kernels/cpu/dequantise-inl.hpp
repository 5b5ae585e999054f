// Values of 8 and 4 bits, and their scales, to wider types.
#if defined(ASSAY_KERNELS_CPU_DEQUANTISE_INL) == \
    defined(HWY_TARGET_TOGGLE)  // Once for each target.
#ifdef ASSAY_KERNELS_CPU_DEQUANTISE_INL
#undef ASSAY_KERNELS_CPU_DEQUANTISE_INL
#else
#define ASSAY_KERNELS_CPU_DEQUANTISE_INL
#endif

#include <bit>
#include <cstring>

#include "kernels/cpu/decoders.hpp"
#include "kernels/cpu/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

HWY_INLINE void unpack_nibbles(const uint8_t* from, size_t bytes, const int8_t* values,
                               uint8_t* to) {
  const hn::CappedTag<uint8_t, 32> tag;
  constexpr size_t step = hn::MaxLanes(tag);
  size_t at = 0;
  if constexpr (step >= 16) {
    const auto table = hn::LoadDup128(tag, reinterpret_cast<const uint8_t*>(values));
    for (; at + step <= bytes; at += step) {
      const auto pairs = hn::LoadU(tag, from + at);
      hn::StoreInterleaved2(hn::TableLookupBytes(table, hn::And(pairs, hn::Set(tag, 15))),
                            hn::TableLookupBytes(table, hn::ShiftRight<4>(pairs)), tag,
                            to + 2 * at);
    }
  }
  for (; at < bytes; ++at) {
    to[2 * at] = static_cast<uint8_t>(values[from[at] & 15U]);
    to[2 * at + 1] = static_cast<uint8_t>(values[from[at] >> 4U]);
  }
}

/// The same fields in an f16, whose bias is 8 more. Subnormals stay subnormal, so they are right.
HWY_INLINE uint16_t e4m3_as_f16(int8_t code) {
  const auto bits = static_cast<uint16_t>(code * 128 & 0xbf80);
  return (bits & 0x3f80) == 0x3f80 ? uint16_t{0x7e00} : bits;
}

inline HWY_NOINLINE Matrix widen(const Matrix& from, size_t rows, size_t columns, std::byte* room) {
  if (!is_narrow(from.dtype) || from.dtype == ASSAY_I8) return from;
  const bool has_nibbles = dtype_bits(from.dtype) == 4;
  const Matrix to{room, has_nibbles ? ASSAY_I8 : ASSAY_F16, columns};
  for (size_t i = 0; i < rows; ++i) {
    const uint8_t* __restrict codes = from.as<uint8_t>() + i * from.row_step;
    if (has_nibbles) {
      unpack_nibbles(codes, columns / 2, nibble_values(from.dtype).data(),
                     to.as<uint8_t>() + i * columns);
      continue;
    }
    uint16_t* __restrict halves = to.as<uint16_t>() + i * columns;
    if (from.dtype == ASSAY_F8E4M3) {
      for (size_t j = 0; j < columns; ++j) halves[j] = e4m3_as_f16(static_cast<int8_t>(codes[j]));
    } else {
      for (size_t j = 0; j < columns; ++j) halves[j] = static_cast<uint16_t>(codes[j] << 8U);
    }
  }
  return to;
}

/// `count` values from `phase` steps into a block on, each times the next of `scales`.
template <class Stored>
HWY_INLINE void scale_blocks(const Stored* from, size_t count, const float* scales, size_t block,
                             size_t phase, float* to) {
  for (size_t at = 0, end = block - phase; at < count; end += block) {
    const auto scale = hn::Set(Tag<float>(), *scales++);
    const size_t stop = std::min(end, count);
    for (; at + lanes<float> <= stop; at += lanes<float>) {
      store(hn::Mul(load(from + at), scale), to + at);
    }
    for (; at < stop; ++at) to[at] = static_cast<float>(from[at]) * hn::GetLane(scale);
  }
}

/// A code is an exponent, but the least stands for 2^-127 and the greatest for NaN.
HWY_INLINE void read_e8m0(const uint8_t* codes, size_t count, float unit, float* to) {
  const Tag<float> tag;
  size_t at = 0;
  for (; at + lanes<float> <= count; at += lanes<float>) {
    const auto code = hn::PromoteTo(Words(), hn::LoadU(hn::Rebind<uint8_t, Words>(), codes + at));
    const auto power =
        hn::BitCast(tag, hn::Max(hn::ShiftLeft<23>(code), hn::Set(Words(), 1U << 22U)));
    store(hn::MulAdd(power, hn::Set(tag, unit), hn::Sub(power, power)),
          to + at);  // Infinity gives NaN.
  }
  for (; at < count; ++at) {
    const uint32_t code = codes[at];
    to[at] = unit * std::bit_cast<float>(code << 23U | (code - 1 >= 254 ? 1U << 22U : 0));
  }
}

inline HWY_NOINLINE void read_scales(const Matrix& from, size_t count, float unit,
                                     float* __restrict to) {
  if (from.dtype == ASSAY_F8E8M0) return read_e8m0(from.as<uint8_t>(), count, unit, to);
  if (from.dtype != ASSAY_F8E4M3) {
    read<float>(from, 1, count, {to, 0});
    for (size_t at = 0; unit != 1 && at < count; ++at) to[at] *= unit;
    return;
  }
  unit *= widened_unit(ASSAY_F8E4M3);
  HWY_ALIGN std::byte room[2 * piece_steps];
  for (size_t at = 0; at < count; at += piece_steps) {
    const size_t some = std::min(piece_steps, count - at);
    scale_blocks(widen(from.skip(at), 1, some, room).as<Float16>(), some, &unit, some, 0, to + at);
  }
}

inline void dequantise(const Operand& from, Range lines, Range steps, Rows<float> to) {
  const Matrix piece = from.from(lines.first, steps.first);
  const bool by_line = piece.column_step == 1;
  const Matrix stored = by_line ? piece : piece.transposed();
  const size_t rows = by_line ? lines.count : steps.count;
  const size_t columns = by_line ? steps.count : lines.count;
  const bool has_blocks = by_line && from.block != 0;
  const size_t block = has_blocks ? from.block : columns;
  const size_t first_block = has_blocks ? steps.first / block : 0;
  const size_t phase = has_blocks ? steps.first % block : 0;
  const size_t blocks = hwy::DivCeil(phase + columns, block);
  const float unit = widened_unit(piece.dtype);

  HWY_ALIGN std::byte room[2 * piece_steps];
  HWY_ALIGN float scales[piece_steps];
  scales[0] = unit;
  for (size_t i = 0; i < rows; ++i) {
    const Matrix row = stored.from(i, 0);
    for (size_t at = 0; at < columns * dtype_bits(row.dtype) / 8; at += 64) {
      __builtin_prefetch(row.data + 16 * row.row_step + at, 0, 2);
    }
    if (has_blocks)
      read_scales(from.scales.from(lines.first + i, first_block), blocks, unit, scales);
    const Matrix wide = widen(row, 1, columns, room);
    if (wide.dtype == ASSAY_I8) {
      scale_blocks(wide.as<int8_t>(), columns, scales, block, phase, to[i]);
    } else {
      scale_blocks(wide.as<Float16>(), columns, scales, block, phase, to[i]);
    }
  }

  for (size_t i = 0; !by_line && from.block != 0 && i < rows; ++i) {
    const size_t step = steps.first + i;
    for (size_t j = 0; (i == 0 || step % from.block == 0) && j < columns; ++j) {
      read_scales(from.scales.from(lines.first + j, step / from.block), 1, 1, scales + j);
    }
    for (size_t j = 0; j < columns; ++j) to[i][j] *= scales[j];
  }
}

inline void rescale(const Operand& a, const Operand& b, size_t row, Range columns, bool integers,
                    float* sums) {
  for (size_t j = 0; integers && j < columns.count; ++j) {
    int32_t whole = 0;
    std::memcpy(&whole, sums + j, sizeof whole);
    sums[j] = static_cast<float>(whole);
  }
  HWY_ALIGN float scales[piece_steps];
  const auto scale_by = [&](const Matrix& one) HWY_ATTR {
    read_scales(one, 1, 1, scales);
    for (size_t j = 0; j < columns.count; ++j) sums[j] *= scales[0];
  };
  if (a.has_line_scales()) scale_by(a.scales.from(row, 0));
  if (!b.has_line_scales()) return;
  if (b.scales.row_step == 0) return scale_by(b.scales);
  for (size_t at = 0; at < columns.count; at += piece_steps) {
    const size_t some = std::min(piece_steps, columns.count - at);
    read_scales(b.scales.from(columns.first + at, 0), some, 1, scales);
    for (size_t j = 0; j < some; ++j) sums[at + j] *= scales[j];
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
