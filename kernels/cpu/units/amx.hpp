// The micro-kernel for AMX. Its eight registers each hold 16 rows of 16 words. Four are a tile of
// 32 by 32 sums, two are of a and two of b, so every load serves two products. The rows of b's
// register are rows of words, which is how panels are laid out anyway.
//
// Include it after the instructions.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/cpu/units/edges.hpp"

namespace assay::cpu::amx {

inline constexpr size_t half = 16;
inline constexpr size_t side = 2 * half;

/// As LDTILECFG reads it.
struct alignas(64) Config {
  uint8_t palette = 1;
  uint8_t start_row = 0;
  std::array<uint8_t, 14> reserved{};
  std::array<uint16_t, 16> row_bytes{64, 64, 64, 64, 64, 64, 64, 64};
  std::array<uint8_t, 16> rows{16, 16, 16, 16, 16, 16, 16, 16};
};
static_assert(sizeof(Config) == 64);

inline void configure() {
  static constexpr Config config;
  x86::ldtilecfg(&config);
}

inline void release() { x86::tilerelease(); }

template <assay_dtype Dtype, int Sums, int A, int B>
void add_product() {
  if constexpr (Dtype == ASSAY_BF16) {
    x86::tdpbf16ps<Sums, A, B>();
  } else if constexpr (Dtype == ASSAY_F16) {
    x86::tdpfp16ps<Sums, A, B>();
  } else {
    x86::tdpbssd<Sums, A, B>();
  }
}

template <assay_dtype Dtype, int... Quarter>
void multiply_tile(const Strip<float>& strip, const float* panel, Rows<float> sums) {
  const size_t sums_stride = sums.step * sizeof(float);
  const size_t a_stride = strip.a.step * sizeof(float);
  constexpr size_t b_stride = side * sizeof(float);
  const auto corner = [&](size_t quarter) { return sums[quarter / 2 * half] + quarter % 2 * half; };
  if (strip.accumulate) {
    (x86::tileloadd<Quarter>(corner(Quarter), sums_stride), ...);
  } else {
    (x86::tilezero<Quarter>(), ...);
  }
  for (size_t k = 0, row = 0; k < strip.depth; k += half) {
    x86::tileloadd<4>(strip.a[0] + k, a_stride);
    x86::tileloaddt1<6>(panel + k * side, b_stride);
    add_product<Dtype, 0, 4, 6>();
    x86::tileloaddt1<7>(panel + k * side + half, b_stride);
    add_product<Dtype, 1, 4, 7>();
    x86::tileloadd<5>(strip.a[half] + k, a_stride);
    add_product<Dtype, 2, 5, 6>();
    add_product<Dtype, 3, 5, 7>();
    // The next tile's sums.
    for (const size_t end = std::min(row + 2, side); row < end; ++row) {
      __builtin_prefetch(sums[row] + side, 1, 2);
      __builtin_prefetch(sums[row] + side + half, 1, 2);
    }
  }
  (x86::tilestored<Quarter>(corner(Quarter), sums_stride), ...);
}

template <assay_dtype Dtype>
void multiply(const Strip<float>& strip) {
  for (size_t column = 0; column < strip.columns; column += side) {
    const auto tile = [&](Rows<float> sums) {
      multiply_tile<Dtype, 0, 1, 2, 3>(strip, strip.b[column / side], sums);
    };
    const size_t columns = std::min(side, strip.columns - column);
    if (strip.rows == side && columns == side) {
      tile(strip.sums.from(0, column));
    } else {
      through_copy<side, side>(strip.sums.from(0, column), strip.rows, columns, strip.accumulate,
                               tile);
    }
  }
}

/// A product starts every 16 cycles and takes 52, so four tiles of sums keep the unit busy.
template <assay_dtype Dtype, int... Tile>
void add_to_tiles(const TileSums& sums, const float* from, float* to) {
  (x86::tileloadd<Tile>(from + Tile * half * half, 64), ...);
  for (size_t k = 0; k < sums.words; k += half) {
    x86::tileloadd<4>(sums.a[0] + k, sums.a.step * sizeof(float));
    x86::tileloadd<5>(sums.b + k * side, side * sizeof(float));
    for (size_t step = 0; step < sums.steps; ++step) (add_product<Dtype, Tile, 4, 5>(), ...);
  }
  (x86::tilestored<Tile>(to + Tile * half * half, 64), ...);
}

template <assay_dtype Dtype>
void peak(const TileSums& sums) {
  configure();
  in_groups_of_tiles<4>(sums, add_to_tiles<Dtype, 0, 1, 2, 3>);
  release();
}

template <assay_dtype Dtype>
constexpr Unit unit{"",        Isa::baseline, Dtype, 4 / dtype_bytes(Dtype), false,
                    side,      side,          half,  multiply<Dtype>,        peak<Dtype>,
                    configure, release};

}  // namespace assay::cpu::amx
