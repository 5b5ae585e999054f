// The units of x86 processors, and which of them this one has.
#include <array>
#include <cstring>

#include "kernels/cpu/units/edges.hpp"

#ifdef ASSAY_X86_EMULATION
#include ASSAY_X86_EMULATION
#else
#include "kernels/cpu/units/x86_instructions.hpp"
#endif

#include "kernels/cpu/units/amx.hpp"

namespace assay::cpu {
namespace {

/// vpmaddubsw would take four steps, but its sums saturate.
struct PairsOfI16 {
  static constexpr assay_dtype dtype = ASSAY_I8;
  static constexpr size_t word_steps = 2;
  static constexpr bool offsets_b = false;
  static constexpr size_t chains = 8;
};

/// VNNI multiplies unsigned bytes by signed ones.
struct QuadsOfI8 {
  static constexpr assay_dtype dtype = ASSAY_I8;
  static constexpr size_t word_steps = 4;
  static constexpr bool offsets_b = true;
};

namespace xmm {
constexpr size_t vector_bytes = 16;
constexpr size_t registers = 16;
#include "kernels/cpu/units/dot_unit-inl.hpp"

struct Madd : PairsOfI16 {
  static void add(Words& sums, const Words& a, const Words& b) {
    Words products = a;
    asm("pmaddwd %2, %1; paddd %1, %0" : "+x"(sums), "+&x"(products) : "x"(b));
  }
};
}  // namespace xmm

HWY_PUSH_ATTRIBUTES("avx2")
namespace ymm {
constexpr size_t vector_bytes = 32;
constexpr size_t registers = 16;
#include "kernels/cpu/units/dot_unit-inl.hpp"

struct Madd : PairsOfI16 {
  static void add(Words& sums, const Words& a, const Words& b) {
    Words products;
    ASSAY_VPMADDWD_VPADDD(sums, products, a, b);
  }
};

struct Vnni : QuadsOfI8 {
  static constexpr size_t chains = 12;
  static void add(Words& sums, const Words& a, const Words& b) { ASSAY_VEX_VPDPBUSD(sums, b, a); }
};
}  // namespace ymm
HWY_POP_ATTRIBUTES

ASSAY_BEGIN_AVX512
namespace zmm {
constexpr size_t vector_bytes = 64;
constexpr size_t registers = 32;
#include "kernels/cpu/units/dot_unit-inl.hpp"

struct Madd : PairsOfI16 {
  static void add(Words& sums, const Words& a, const Words& b) {
    Words products;
    ASSAY_VPMADDWD_VPADDD(sums, products, a, b);
  }
};

struct Vnni : QuadsOfI8 {
  static constexpr size_t chains = 16;
  static void add(Words& sums, const Words& a, const Words& b) { ASSAY_VPDPBUSD(sums, b, a); }
};

struct Bf16 {
  static constexpr assay_dtype dtype = ASSAY_BF16;
  static constexpr size_t word_steps = 2;
  static constexpr bool offsets_b = false;
  static constexpr size_t chains = 16;
  static void add(Words& sums, const Words& a, const Words& b) { ASSAY_VDPBF16PS(sums, a, b); }
};
}  // namespace zmm
HWY_POP_ATTRIBUTES

/// A bit of CPUID's leaf 7.
struct Feature {
  enum Register { eax, ebx, ecx, edx };
  uint32_t subleaf;
  Register word;
  uint32_t bit;

  explicit operator bool() const {
    return subleaf <= x86::cpuid(7, 0)[eax] && (x86::cpuid(7, subleaf)[word] >> bit & 1U) != 0;
  }
};

constexpr Feature avx512_vnni{0, Feature::ecx, 11};
constexpr Feature amx_bf16{0, Feature::edx, 22};
constexpr Feature amx_tile{0, Feature::edx, 24};
constexpr Feature amx_int8{0, Feature::edx, 25};
constexpr Feature avx_vnni{1, Feature::eax, 4};
constexpr Feature avx512_bf16{1, Feature::eax, 5};
constexpr Feature amx_fp16{1, Feature::eax, 21};

/// Linux gives the tiles' registers only to a process that has asked for them.
bool may_use_amx() {
  constexpr int request_permission = 0x1023;
  constexpr unsigned long tile_data = 18;
  return amx_tile && x86::arch_prctl(request_permission, tile_data) == 0;
}

}  // namespace

std::vector<Unit> units_for(assay_dtype dtype) {
  const std::vector<Isa> isas = runnable_isas();
  std::vector<Unit> units;
  if (isas.empty()) return units;
  const auto offer = [&](Unit unit, const char* name, Isa isa, const auto& runs) {
    unit.name = name;
    unit.isa = isa;
    if (unit.dtype == dtype && runs()) units.push_back(unit);
  };
  const Isa best = isas.front();
  const bool wide = x86::runs_avx512();
  const bool has_avx2 = best != Isa::baseline;
  offer(amx::unit<ASSAY_I8>, "amx", best, [] { return amx_int8 && may_use_amx(); });
  offer(amx::unit<ASSAY_BF16>, "amx", best, [] { return amx_bf16 && may_use_amx(); });
  offer(amx::unit<ASSAY_F16>, "amx", best, [] { return amx_fp16 && may_use_amx(); });
  offer(zmm::dot_unit<zmm::Bf16>, "avx512bf16", best, [&] { return wide && avx512_bf16; });
  offer(zmm::dot_unit<zmm::Vnni>, "avx512vnni", best, [&] { return wide && avx512_vnni; });
  offer(ymm::dot_unit<ymm::Vnni>, "avxvnni", Isa::avx2, [&] { return has_avx2 && avx_vnni; });
  offer(zmm::dot_unit<zmm::Madd>, "avx512", best, [&] { return wide; });
  offer(ymm::dot_unit<ymm::Madd>, "avx2", Isa::avx2, [&] { return has_avx2; });
  offer(xmm::dot_unit<xmm::Madd>, "ssse3", Isa::baseline, [] { return true; });
  return units;
}

}  // namespace assay::cpu
