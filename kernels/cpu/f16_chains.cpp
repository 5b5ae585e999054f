// Chains in AVX512-FP16. Neither Highway 1.0 nor clang 14 has its multiply-add, so that is
// assembly.
#include "kernels/cpu/chains.hpp"

#if defined(__x86_64__)
#include <cstdint>

#include <immintrin.h>

#include "kernels/cpu/units/edges.hpp"
#include "kernels/cpu/units/x86_instructions.hpp"

namespace assay::cpu {
namespace {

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

}  // namespace

ChainsKernel f16_chains_kernel() {
  const bool runs = x86::runs_avx512() && (x86::cpuid(7, 0)[3] >> 23U & 1U) != 0;
  return runs ? run_f16_chains : nullptr;
}

}  // namespace assay::cpu

#else

assay::cpu::ChainsKernel assay::cpu::f16_chains_kernel() { return nullptr; }

#endif
