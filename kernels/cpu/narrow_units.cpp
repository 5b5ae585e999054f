// Highway 1.0 has none of these instructions. Those that g++ 12 or clang 14 has no intrinsic for,
// or one that does not tell the compiler which memory it reads, are written in assembly.
#include "kernels/cpu/narrow_units.hpp"

#if defined(__x86_64__)
#include <algorithm>
#include <array>
#include <cstdint>

#include <cpuid.h>
#include <immintrin.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace assay::cpu {
namespace {

constexpr size_t side = TileSums::side;
constexpr size_t tile_elements = side * side;
constexpr size_t pairs = TileSums::depth / 2;

/// Both units take the two factors of a dot product from one 32-bit word.
struct alignas(64) PairedOperands {
  std::array<uint32_t, side * pairs> a;  ///< Row, then pair.
  std::array<uint32_t, pairs * side> b;  ///< Pair, then column.

  explicit PairedOperands(const TileSums& sums) {
    const auto* from_a = static_cast<const uint16_t*>(sums.a);
    const auto* from_b = static_cast<const uint16_t*>(sums.b);
    for (size_t at = 0; at < a.size(); ++at) {
      a[at] = from_a[2 * at] | uint32_t{from_a[2 * at + 1]} << 16U;
      const size_t even = at / side * 2 * side + at % side;
      b[at] = from_b[even] | uint32_t{from_b[even + side]} << 16U;
    }
  }
};

/// Calls `body(from, to)` on each group of `Group` elements. The last is padded with zeros.
template <size_t Group, class Element, class Body>
void in_groups(const Element* from, Element* to, size_t count, const Body& body) {
  size_t at = 0;
  for (; at + Group <= count; at += Group) body(from + at, to + at);
  if (at == count) return;
  std::array<Element, Group> padded{};
  std::copy(from + at, from + count, padded.begin());
  body(padded.data(), padded.data());
  std::copy_n(padded.begin(), count - at, to + at);
}

/// One row of each of sixteen tiles is in registers: enough for two pipes with a latency of eight,
/// with two loads for every sixteen dot products.
constexpr size_t dot_tiles = 16;

__attribute__((target("avx512f,avx512bf16"))) void add_by_dots(const PairedOperands& operands,
                                                               size_t steps, const float* from,
                                                               float* to) {
  for (size_t row = 0; row < side; ++row) {
    __m512 sums[dot_tiles];
#pragma GCC unroll 16
    for (size_t i = 0; i < dot_tiles; ++i)
      sums[i] = _mm512_loadu_ps(from + i * tile_elements + row * side);
    for (size_t turn = 0; turn < steps * pairs; ++turn) {
      const size_t pair = turn % pairs;
      const __m512i a = _mm512_set1_epi32(static_cast<int>(operands.a[row * pairs + pair]));
      const __m512i b = _mm512_load_si512(&operands.b[pair * side]);
#pragma GCC unroll 16
      for (__m512& sum : sums)
        sum = _mm512_dpbf16_ps(sum, reinterpret_cast<__m512bh>(a), reinterpret_cast<__m512bh>(b));
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < dot_tiles; ++i)
      _mm512_storeu_ps(to + i * tile_elements + row * side, sums[i]);
  }
}

void run_dots(const TileSums& sums, size_t first, size_t count) {
  const PairedOperands operands(sums);
  in_groups<dot_tiles * tile_elements>(
      sums.starts + first * tile_elements, sums.ends + first * tile_elements, count * tile_elements,
      [&](const float* from, float* to) { add_by_dots(operands, sums.steps, from, to); });
}

/// As LDTILECFG reads it: six tiles of 16 rows of 64 bytes.
struct alignas(64) TileConfig {
  uint8_t palette = 1;
  std::array<uint8_t, 15> unused{};
  std::array<uint16_t, 16> row_bytes{64, 64, 64, 64, 64, 64};
  std::array<uint8_t, 16> rows{16, 16, 16, 16, 16, 16};
};
static_assert(sizeof(TileConfig) == 64);

template <int Tile>
void load_tile(const void* from) {
  asm volatile("tileloadd (%0,%1,1), %%tmm%c2" ::"r"(from), "r"(size_t{64}), "i"(Tile) : "memory");
}

template <int Tile>
void store_tile(void* to) {
  asm volatile("tilestored %%tmm%c2, (%0,%1,1)" ::"r"(to), "r"(size_t{64}), "i"(Tile) : "memory");
}

/// Adds the product of tiles 4 and 5.
template <assay_dtype Dtype, int Tile>
void add_product() {
  // NOLINTNEXTLINE(bugprone-branch-clone): it does not read the instructions.
  if constexpr (Dtype == ASSAY_BF16) {
    asm volatile("tdpbf16ps %%tmm5, %%tmm4, %%tmm%c0" ::"i"(Tile));
  } else {
    asm volatile("tdpfp16ps %%tmm5, %%tmm4, %%tmm%c0" ::"i"(Tile));
  }
}

/// A product starts every 16 cycles and takes 52, so four tiles of sums keep the unit busy.
template <assay_dtype Dtype, int... Tile>
void run_amx(const TileSums& sums, size_t first, size_t count) {
  static constexpr TileConfig config;
  const PairedOperands operands(sums);
  asm volatile("ldtilecfg %0" ::"m"(config));
  load_tile<4>(operands.a.data());
  load_tile<5>(operands.b.data());
  in_groups<sizeof...(Tile) * tile_elements>(
      sums.starts + first * tile_elements, sums.ends + first * tile_elements, count * tile_elements,
      [steps = sums.steps](const float* from, float* to) {
        (load_tile<Tile>(from + Tile * tile_elements), ...);
        for (size_t step = 0; step < steps; ++step) (add_product<Dtype, Tile>(), ...);
        (store_tile<Tile>(to + Tile * tile_elements), ...);
      });
  asm volatile("tilerelease");
}

constexpr size_t f16_vectors = 12;
constexpr size_t f16_lanes = 32;

__attribute__((target("avx512f,avx512bw"))) void advance_f16(const Chains& chains,
                                                             const uint16_t* from, uint16_t* to) {
  const auto* coefficients = static_cast<const int16_t*>(chains.coefficients);
  const __m512i times = _mm512_set1_epi16(coefficients[0]);
  const __m512i plus = _mm512_set1_epi16(coefficients[1]);
  __m512i values[f16_vectors];
#pragma GCC unroll 12
  for (size_t i = 0; i < f16_vectors; ++i) values[i] = _mm512_loadu_si512(from + i * f16_lanes);
  for (size_t step = 0; step < chains.steps; ++step) {
#pragma GCC unroll 12
    for (__m512i& value : values)
      asm("vfmadd213ph %2, %1, %0" : "+v"(value) : "v"(times), "v"(plus));
  }
#pragma GCC unroll 12
  for (size_t i = 0; i < f16_vectors; ++i) _mm512_storeu_si512(to + i * f16_lanes, values[i]);
}

void run_f16_chains(const Chains& chains, size_t first, size_t count) {
  in_groups<f16_vectors * f16_lanes>(
      static_cast<const uint16_t*>(chains.starts) + first,
      static_cast<uint16_t*>(chains.ends) + first, count,
      [&](const uint16_t* from, uint16_t* to) { advance_f16(chains, from, to); });
}

struct Features {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;

  explicit Features(unsigned subleaf) { __get_cpuid_count(7, subleaf, &eax, &ebx, &ecx, &edx); }
};

bool has_bit(unsigned word, unsigned bit) { return (word >> bit & 1U) != 0; }

/// Linux gives the tiles' registers only to a process that has asked for them.
bool may_use_amx() {
  constexpr int request_permission = 0x1023;
  constexpr int tile_data = 18;
  return has_bit(Features(0).edx, 24) &&
         syscall(SYS_arch_prctl, request_permission, tile_data) == 0;
}

}  // namespace

std::vector<MatrixUnit> matrix_units(assay_dtype dtype) {
  std::vector<MatrixUnit> units;
  if (dtype == ASSAY_F16 && has_bit(Features(1).eax, 21) && may_use_amx())
    units.push_back({"amx", run_amx<ASSAY_F16, 0, 1, 2, 3>});
  if (dtype == ASSAY_BF16 && has_bit(Features(0).edx, 22) && may_use_amx())
    units.push_back({"amx", run_amx<ASSAY_BF16, 0, 1, 2, 3>});
  if (dtype == ASSAY_BF16 && __builtin_cpu_supports("avx512bf16"))
    units.push_back({"avx512bf16", run_dots});
  return units;
}

ChainsKernel f16_chains_kernel() {
  const bool runs = __builtin_cpu_supports("avx512bw") && has_bit(Features(0).edx, 23);
  return runs ? run_f16_chains : nullptr;
}

}  // namespace assay::cpu

#else

namespace assay::cpu {

std::vector<MatrixUnit> matrix_units(assay_dtype /*dtype*/) { return {}; }
ChainsKernel f16_chains_kernel() { return nullptr; }

}  // namespace assay::cpu
#endif
