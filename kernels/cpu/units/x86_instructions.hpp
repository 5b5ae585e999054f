// All that the x86 units ask of the processor and of Linux. A test replaces this file with an
// emulation. It is assembly because the intrinsics of g++ 12 and clang 14 lack some instructions,
// and do not tell the compiler which memory others read.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <cpuid.h>
#include <hwy/base.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kernels/cpu/isa.hpp"

#define ASSAY_BEGIN_AVX512 HWY_PUSH_ATTRIBUTES("avx2,avx512f,avx512vl,avx512dq,avx512bw")

// AT&T's order of operands is the reverse of the manual's.
#define ASSAY_VDPBF16PS(sums, a, b) asm("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b))
#define ASSAY_VPDPBUSD(sums, unsigned_bytes, signed_bytes) \
  asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(unsigned_bytes), "v"(signed_bytes))
/// AVX-VNNI's encoding of the same.
#define ASSAY_VEX_VPDPBUSD(sums, unsigned_bytes, signed_bytes) \
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(unsigned_bytes), "x"(signed_bytes))
/// One statement, or the compiler would make many products ahead, and spill them.
#define ASSAY_VPMADDWD_VPADDD(sums, spare, a, b) \
  asm("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0" : "+v"(sums), "=&v"(spare) : "v"(a), "v"(b))

namespace assay::cpu::x86 {

/// eax, ebx, ecx and edx.
inline std::array<uint32_t, 4> cpuid(uint32_t leaf, uint32_t subleaf) {
  uint32_t eax = 0, ebx = 0, ecx = 0, edx = 0;
  __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx);
  return {eax, ebx, ecx, edx};
}

inline long arch_prctl(int code, unsigned long argument) {
  return syscall(SYS_arch_prctl, code, argument);
}

/// Whether the processor and the system both support vectors of 64 bytes.
inline bool runs_avx512() {
  const std::vector<Isa> isas = runnable_isas();
  return !isas.empty() && isas.front() == Isa::avx512;
}

inline void ldtilecfg(const void* config) {
  asm volatile("ldtilecfg (%0)" ::"r"(config) : "memory");
}
inline void tilerelease() { asm volatile("tilerelease"); }

template <int Tile>
void tilezero() {
  asm volatile("tilezero %%tmm%c0" ::"i"(Tile));
}

template <int Tile>
void tileloadd(const void* from, size_t stride) {
  asm volatile("tileloadd (%0,%1,1), %%tmm%c2" ::"r"(from), "r"(stride), "i"(Tile) : "memory");
}

/// For data that need not stay in L1.
template <int Tile>
void tileloaddt1(const void* from, size_t stride) {
  asm volatile("tileloaddt1 (%0,%1,1), %%tmm%c2" ::"r"(from), "r"(stride), "i"(Tile) : "memory");
}

template <int Tile>
void tilestored(void* to, size_t stride) {
  asm volatile("tilestored %%tmm%c2, (%0,%1,1)" ::"r"(to), "r"(stride), "i"(Tile) : "memory");
}

template <int Sums, int A, int B>
void tdpbf16ps() {
  asm volatile("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0" ::"i"(Sums), "i"(A), "i"(B));
}

template <int Sums, int A, int B>
void tdpfp16ps() {
  asm volatile("tdpfp16ps %%tmm%c2, %%tmm%c1, %%tmm%c0" ::"i"(Sums), "i"(A), "i"(B));
}

template <int Sums, int A, int B>
void tdpbssd() {
  asm volatile("tdpbssd %%tmm%c2, %%tmm%c1, %%tmm%c0" ::"i"(Sums), "i"(A), "i"(B));
}

}  // namespace assay::cpu::x86
