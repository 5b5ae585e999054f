// Stands in for kernels/cpu/units/x86_instructions.hpp: a processor that has every unit, written
// from the pseudocode of Intel's manual. It aborts where that processor would fault.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <hwy/base.h>

#include <assay/dtype.hpp>

// The compiler cuts vectors of 64 bytes into halves.
#define ASSAY_BEGIN_AVX512 HWY_PUSH_ATTRIBUTES("avx2")
#define ASSAY_VDPBF16PS(sums, a, b) x86::vdpbf16ps(&(sums), &(a), &(b))
#define ASSAY_VPDPBUSD(sums, u, s) x86::add_dots<uint8_t, int8_t, sizeof(sums)>(&(sums), &(u), &(s))
#define ASSAY_VEX_VPDPBUSD ASSAY_VPDPBUSD
#define ASSAY_VPMADDWD_VPADDD(sums, spare, a, b) \
  x86::add_dots<int16_t, int16_t, sizeof(spare)>(&(sums), &(a), &(b))

namespace assay::cpu::x86 {
inline namespace emulated {

inline void fault_unless(bool allowed, const char* rule) {
  if (allowed) return;
  std::fprintf(stderr, "the processor would fault: %s\n", rule);
  std::abort();
}

template <class Lane, size_t Bytes = 64>
std::array<Lane, Bytes / sizeof(Lane)> lanes_of(const void* vector) {
  std::array<Lane, Bytes / sizeof(Lane)> lanes;
  std::memcpy(lanes.data(), vector, Bytes);
  return lanes;
}

/// Subnormal inputs count as zero, and subnormal results become zero, whatever MXCSR says.
inline float flushed(float x) {
  const auto bits = std::bit_cast<uint32_t>(x);
  return std::bit_cast<float>((bits & 0x7f800000U) == 0 ? bits & 0x80000000U : bits);
}

/// The product of two 16-bit floats is exact in a double, and so this rounds as one FMA does.
inline float flushing_fma(float a, float b, float sum) {
  return flushed(static_cast<float>(double{flushed(a)} * flushed(b) + flushed(sum)));
}

/// The odd element of each pair goes first.
[[gnu::noinline]] inline void vdpbf16ps(void* to, const void* one, const void* other) {
  auto sums = lanes_of<float>(to);
  const auto a = lanes_of<BFloat16>(one);
  const auto b = lanes_of<BFloat16>(other);
  for (size_t i = 0; i < sums.size(); ++i) {
    sums[i] = flushing_fma(a[2 * i], b[2 * i], flushing_fma(a[2 * i + 1], b[2 * i + 1], sums[i]));
  }
  std::memcpy(to, sums.data(), sizeof sums);
}

/// Sums wrap around, and do not saturate.
template <class A, class B, size_t Bytes>
[[gnu::noinline]] void add_dots(void* to, const void* one, const void* other) {
  constexpr size_t steps = 4 / sizeof(A);
  auto sums = lanes_of<uint32_t, Bytes>(to);
  const auto a = lanes_of<A, Bytes>(one);
  const auto b = lanes_of<B, Bytes>(other);
  for (size_t i = 0; i < sums.size(); ++i) {
    for (size_t k = 0; k < steps; ++k)
      sums[i] += static_cast<uint32_t>(a[i * steps + k] * b[i * steps + k]);
  }
  std::memcpy(to, sums.data(), Bytes);
}

inline bool runs_avx512() { return true; }

inline std::array<uint32_t, 4> cpuid(uint32_t leaf, uint32_t subleaf) {
  if (leaf != 7 || subleaf > 1) return {};
  // AVX512_VNNI; AMX-BF16, AMX-TILE and AMX-INT8. Then AVX-VNNI, AVX512_BF16 and AMX-FP16.
  return subleaf == 0 ? std::array<uint32_t, 4>{1, 0, 0x800, 0x3400000}
                      : std::array<uint32_t, 4>{0x200030, 0, 0, 0};
}

inline std::atomic<bool> has_permission = false;

/// ARCH_REQ_XCOMP_PERM for XFEATURE_XTILEDATA, which a test can refuse.
inline long arch_prctl(int code, unsigned long argument) {
  if (code != 0x1023 || argument != 18 || std::getenv("ASSAY_TEST_REFUSE_AMX") != nullptr)
    return -1;
  has_permission = true;
  return 0;
}

struct TileRegister {
  size_t rows = 0;
  size_t row_bytes = 0;
  std::array<std::array<std::byte, 64>, 16> data{};
};

inline thread_local std::array<TileRegister, 8> tile_registers;

inline TileRegister& tile(size_t number) {
  fault_unless(has_permission, "Linux has not been asked for the tiles");
  fault_unless(number < 8 && tile_registers[number].rows > 0, "the tile is not configured");
  return tile_registers[number];
}

inline void tilerelease() { tile_registers = {}; }

inline void ldtilecfg(const void* config) {
  const auto bytes = lanes_of<uint8_t>(config);
  // The processor allows this, but tiles that are left in use slow every switch of threads.
  fault_unless(tile_registers[0].rows == 0, "the last operation has not released the tiles");
  fault_unless(bytes[0] == 1 && bytes[1] == 0, "only palette 1, from row 0, is emulated");
  for (size_t at = 2; at < 64; ++at) {
    const bool is_used = (at >= 16 && at < 32) || (at >= 48 && at < 56);
    fault_unless(is_used || bytes[at] == 0, "a reserved byte of the configuration is not 0");
  }
  for (size_t number = 0; number < 8; ++number) {
    const size_t row_bytes = bytes[16 + 2 * number] + size_t{256} * bytes[17 + 2 * number];
    const size_t rows = bytes[48 + number];
    fault_unless(rows <= 16 && row_bytes <= 64 && (rows == 0) == (row_bytes == 0), "a tile's size");
    tile_registers[number] = {rows, row_bytes};
  }
}

template <int Tile>
void tilezero() {
  tile(Tile).data = {};
}

template <int Tile>
void tileloadd(const void* from, size_t stride) {
  TileRegister& to = tile(Tile);
  to.data = {};
  for (size_t row = 0; row < to.rows; ++row) {
    std::memcpy(to.data[row].data(), static_cast<const std::byte*>(from) + row * stride,
                to.row_bytes);
  }
}

template <int Tile>
void tileloaddt1(const void* from, size_t stride) {
  tileloadd<Tile>(from, stride);
}

template <int Tile>
void tilestored(void* to, size_t stride) {
  const TileRegister& from = tile(Tile);
  for (size_t row = 0; row < from.rows; ++row) {
    std::memcpy(static_cast<std::byte*>(to) + row * stride, from.data[row].data(), from.row_bytes);
  }
}

/// A row of sums gains word k of a's row times row k of b. Floats are summed apart for the even
/// and the odd halves of the words, and only then added to the row.
template <class Element>
[[gnu::noinline]] void tile_product(size_t sums_tile, size_t a_tile, size_t b_tile) {
  fault_unless(sums_tile != a_tile && sums_tile != b_tile && a_tile != b_tile,
               "tiles are the same");
  TileRegister& sums = tile(sums_tile);
  const TileRegister& a = tile(a_tile);
  const TileRegister& b = tile(b_tile);
  fault_unless(sums.rows == a.rows && a.row_bytes == 4 * b.rows && sums.row_bytes == b.row_bytes,
               "the tiles' sizes do not fit");
  for (size_t m = 0; m < sums.rows; ++m) {
    std::array<float, 32> halves{};
    for (size_t k = 0; k < b.rows; ++k) {
      std::array<uint32_t, 16> word;
      word.fill(lanes_of<uint32_t>(&a.data[m])[k]);
      if constexpr (sizeof(Element) == 1) {
        add_dots<int8_t, int8_t, 64>(&sums.data[m], &word, &b.data[k]);
      } else {
        const auto left = lanes_of<Element>(&word);
        const auto right = lanes_of<Element>(&b.data[k]);
        for (size_t at = 0; at < 32; ++at)
          halves[at] = flushing_fma(left[at], right[at], halves[at]);
      }
    }
    if constexpr (sizeof(Element) == 2) {
      auto row = lanes_of<float>(&sums.data[m]);
      for (size_t n = 0; n < 16; ++n) {
        row[n] = flushed(flushed(row[n]) + flushed(halves[2 * n] + halves[2 * n + 1]));
      }
      std::memcpy(&sums.data[m], &row, sizeof row);
    }
  }
}

template <int Sums, int A, int B>
void tdpbf16ps() {
  tile_product<BFloat16>(Sums, A, B);
}

template <int Sums, int A, int B>
void tdpfp16ps() {
  tile_product<Float16>(Sums, A, B);
}

template <int Sums, int A, int B>
void tdpbssd() {
  tile_product<int8_t>(Sums, A, B);
}

}  // namespace emulated
}  // namespace assay::cpu::x86
